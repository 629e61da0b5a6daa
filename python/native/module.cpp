#include <nanobind/stl/string_view.h>

#include "python/native/bindings.hpp"
#include "warplog/version.hpp"

NB_MODULE(_native, module) {
  // A daemon thread keeps its objects at exit, and the library never prints.
  nanobind::set_leak_warnings(false);
  warplog::python::translate_errors();
  warplog::python::bind_tensors(module);
  warplog::python::bind_results(module);
  warplog::python::bind_explanations(module);
  warplog::python::bind_debug_event(module);
  warplog::python::bind_runs(module);
  warplog::python::bind_database(module);
  warplog::python::bind_transactions(module);
  module.def("version", &warplog::version);
  module.def("built_with_cuda", &warplog::built_with_cuda);
}
