#include "python/native/callbacks.hpp"

#include <nanobind/stl/string_view.h>

#include <cstdint>
#include <mutex>

#include "python/native/tensors.hpp"
#include "python/native/values.hpp"

namespace warplog::python {
namespace {

thread_local PyObject* listener_error = nullptr;

/// Python may keep it, or hand it to another thread, beyond the call for which the event is valid.
class EventLoan {
 public:
  explicit EventLoan(const DebugEvent& event) : event_(&event) {}

  template <class Reader>
  auto read(const Reader& reader) {
    return without_gil([&] {
      const std::lock_guard lock(mutex_);
      if (event_ == nullptr) throw UsageError("an event's rows can be read only while the listener is being called");
      return reader(*event_);
    });
  }

  void end() {
    without_gil([this] {
      const std::lock_guard lock(mutex_);
      event_ = nullptr;
    });
  }

 private:
  std::mutex mutex_;
  const DebugEvent* event_;
};

nb::tuple describe(const TensorView& view) {
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(view.data),
                        view.location == Location::Host ? "host" : "device", name_of(view.type),
                        nb::make_tuple(view.shape[0], view.shape[1]), nb::make_tuple(view.strides[0], view.strides[1]),
                        reinterpret_cast<std::uintptr_t>(view.stream));
}

class Listener final : public DebugListener {
 public:
  explicit Listener(nb::handle callbacks) : callbacks_(callbacks) {}

  bool on_rows(const DebugEvent& event) override {
    const nb::gil_scoped_acquire acquire;
    if (!acquire) return false;
    const nb::object loan = nb::cast(new EventLoan(event), nb::rv_policy::take_ownership);
    bool succeeded = false;
    try {
      succeeded = nb::cast<bool>(callbacks_.attr("on_rows")(to_str(event.relation), event.round, loan));
    } catch (const nb::python_error& error) {
      Py_XDECREF(std::exchange(listener_error, error.value().inc_ref().ptr()));
    }
    nb::cast<EventLoan&>(loan).end();
    return succeeded;
  }

 private:
  nb::handle callbacks_;
};

}  // namespace

Functor make_functor(nb::handle function) {
  return [function](const Row& arguments) {
    const nb::gil_scoped_acquire acquire;
    if (!acquire) throw UsageError("a functor cannot be called while Python shuts down");
    return to_value(function(*from_row(arguments)));
  };
}

std::shared_ptr<DebugListener> make_listener(nb::handle callbacks) { return std::make_shared<Listener>(callbacks); }

nb::object take_listener_error() {
  if (listener_error == nullptr) return nb::none();
  return nb::steal(std::exchange(listener_error, nullptr));
}

void bind_debug_event(nb::module_& module) {
  nb::class_<EventLoan>(module, "EventLoan")
      .def("view", [](EventLoan& loan) { return describe(loan.read([](const auto& event) { return event.tensor; })); })
      .def("rows", [](EventLoan& loan) { return loan.read([](const auto& event) { return event.rows(); }); })
      .def("tensor", [](EventLoan& loan) {
        return export_tensor(loan.read([](const auto& event) { return event.snapshot(); }), false);
      });
  module.def("listener_interface", [] {
    const InterfaceInfo info = Listener({}).interface_info();
    return nb::make_tuple(info.kind, info.major, info.minor);
  });
}

}  // namespace warplog::python
