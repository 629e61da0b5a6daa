// The parts of the extension. The package's Python modules give them their public shape.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <memory>
#include <utility>

namespace warplog::python {

namespace nb = nanobind;

void bind_database(nb::module_& module);
void bind_debug_event(nb::module_& module);
void bind_explanations(nb::module_& module);
void bind_results(nb::module_& module);
void bind_tensors(nb::module_& module);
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

/// Holds something that may be the last to keep a database alive, whose end waits for the device.
template <class T>
class Owner {
 public:
  explicit Owner(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Owner(Owner&&) noexcept = default;
  ~Owner() {
    if (value_) without_gil([this] { value_.reset(); });
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace warplog::python
