// The parts of the extension. The package's Python modules give them their public shape.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <memory>
#include <stop_token>
#include <utility>

namespace warplog::python {

namespace nb = nanobind;

void bind_database(nb::module_& module);
void bind_debug_event(nb::module_& module);
void bind_explanations(nb::module_& module);
void bind_results(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_transactions(nb::module_& module);
void translate_errors();

/// A database's lock may be held by a run that is waiting for the GIL, so nobody may wait for that lock with the GIL.
class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // At exit, Python before 3.14 ends a daemon thread by unwinding it, which from a destructor aborts the process.
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <class Work>
auto without_gil(const Work& work) {
  const GilRelease release;
  return work();
}

/// Stops the calls that have been made on a database, and no later one. Copies act as one. It needs the GIL.
class Cancellation {
 public:
  [[nodiscard]] std::stop_token token() const { return source_->get_token(); }
  void cancel() const { std::exchange(*source_, {}).request_stop(); }

 private:
  std::shared_ptr<std::stop_source> source_ = std::make_shared<std::stop_source>();
};

/// Holds something that may be the last to keep a database alive, whose end waits for the device.
template <class T>
class Owner {
 public:
  explicit Owner(T value, Cancellation cancellation = {})
      : value_(std::make_unique<T>(std::move(value))), cancellation_(std::move(cancellation)) {}
  Owner(Owner&&) noexcept = default;
  ~Owner() {
    if (value_) without_gil([this] { value_.reset(); });
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }
  /// That of the database.
  [[nodiscard]] const Cancellation& cancellation() const { return cancellation_; }

 private:
  std::unique_ptr<T> value_;
  Cancellation cancellation_;
};

}  // namespace warplog::python
