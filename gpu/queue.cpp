#include "gpu/queue.hpp"

#include <stdexcept>

#include "gpu/check.hpp"

namespace warplog::gpu {

void EnqueueToken::require_admitted() const {
  if (!admitted_) throw std::logic_error("an enqueue token was used after its admission ended");
}

cudaStream_t EnqueueToken::stream() const {
  require_admitted();
  return stream_;
}

void* EnqueueToken::scratch() const {
  require_admitted();
  return scratch_;
}

Queue::~Queue() { check_later(cudaStreamSynchronize(stream_)); }

void Queue::admit(const Admission& admission, const std::function<void(const EnqueueToken&)>& enqueue) {
  if (token_slots_[turn_].token.admitted_) throw std::logic_error("device work was admitted inside another admission");

  const relational::Buffer scratch = pool_.allocate(admission.scratch_bytes);
  hold(scratch.data());
  for (const void* address : admission.buffers) hold(address);

  turn_ = (turn_ + 1) % token_slots_.size();
  EnqueueToken& token = token_slots_[turn_].token;
  token.stream_ = stream_;
  token.scratch_ = scratch.data();
  token.admitted_ = true;
  try {
    enqueue(token);
  } catch (...) {
    token.admitted_ = false;
    throw;
  }
  token.admitted_ = false;
}

void Queue::hold(const void* address) {
  if (address != nullptr) in_use_.push_back(pool_.hold(address));
}

void Queue::drain() {
  check(cudaStreamSynchronize(stream_), "running");
  in_use_.clear();
}

}  // namespace warplog::gpu
