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
  if (admission.capture != nullptr && admission.scratch_bytes > 0)
    throw std::logic_error("recorded work would outlive its scratch memory");

  const relational::Buffer scratch = pool_.allocate(admission.scratch_bytes);
  in_use_.insert(pool_.hold(scratch.data()));
  for (const void* address : admission.buffers) in_use_.insert(pool_.hold(address));
  if (admission.capture != nullptr)
    check(cudaStreamBeginCaptureToGraph(stream_, admission.capture, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed),
          "starting to record a graph");

  turn_ = (turn_ + 1) % seats_.size();
  EnqueueToken& token = seats_[turn_].token;
  token.stream_ = stream_;
  token.scratch_ = scratch.data();
  token.admitted_ = true;
  const auto finish = [&] {
    token.admitted_ = false;
    cudaGraph_t recorded = nullptr;
    return admission.capture == nullptr ? cudaSuccess : cudaStreamEndCapture(stream_, &recorded);
  };
  try {
    enqueue(token);
  } catch (...) {
    check_later(finish());
    throw;
  }
  check(finish(), "recording a graph");
}

void Queue::drain() {
  check(cudaStreamSynchronize(stream_), "running");
  in_use_.clear();
}

}  // namespace warplog::gpu
