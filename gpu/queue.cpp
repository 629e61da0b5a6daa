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
  if (seats_[turn_].token.admitted_) throw std::logic_error("device work was admitted inside another admission");

  const relational::Buffer scratch = pool_.allocate(admission.scratch_bytes);
  in_use_.insert(pool_.hold(scratch.data()));
  for (const void* address : admission.buffers) in_use_.insert(pool_.hold(address));

  turn_ = (turn_ + 1) % seats_.size();
  EnqueueToken& token = seats_[turn_].token;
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

void Queue::drain() {
  check(cudaStreamSynchronize(stream_), "running");
  in_use_.clear();
}

}  // namespace warplog::gpu
