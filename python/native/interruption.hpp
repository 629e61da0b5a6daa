#pragma once

#include <stop_token>

#include "python/native/bindings.hpp"

namespace warplog::python {

/// While one lives on the main thread, SIGINT requests a stop and then goes on to Python's handler. It needs the GIL.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  [[nodiscard]] const std::stop_token& token() const { return token_; }

 private:
  std::stop_token token_;
  bool has_replaced_handler_ = false;
};

/// Runs Python's handlers, and throws what they raise.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Calls `work(stop_token)` without the GIL. KeyboardInterrupt takes the place of its result or its exception.
template <class Work>
auto interruptibly(const Cancellation& cancellation, const Work& work) {
  const InterruptScope scope;
  std::stop_source either;
  const auto stop = [&] { either.request_stop(); };
  const std::stop_callback on_interrupt(scope.token(), stop);
  const std::stop_callback on_cancel(cancellation.token(), stop);
  check_signals();
  try {
    auto result = without_gil([&] { return work(either.get_token()); });
    check_signals();
    return result;
  } catch (...) {
    check_signals();
    throw;
  }
}

}  // namespace warplog::python
