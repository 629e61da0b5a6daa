#include "warplog/errors.hpp"

#include <exception>

#include "python/native/bindings.hpp"
#include "python/native/values.hpp"

namespace warplog::python {
namespace {

nb::object from_errors(const char* name) { return nb::module_::import_("warplog._errors").attr(name); }

template <class... Details>
void set_error(const char* name, const Error& error, const Details&... details) {
  const nb::object type = from_errors(name);
  PyErr_SetObject(type.ptr(), type(to_message(error.what()), details...).ptr());
}

nb::tuple diagnostics_of(const ProgramError& error) {
  const nb::object type = from_errors("Diagnostic");
  nb::list diagnostics;
  for (const auto& [is_error, file, line, column, message] : error.diagnostics()) {
    diagnostics.append(type(is_error, to_str(file), line, column, to_message(message)));
  }
  return nb::tuple(diagnostics);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ProgramError& error) {
    set_error("ProgramError", error, diagnostics_of(error));
  } catch (const NameError& error) {
    set_error("UnknownNameError", error);
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const NotReadyError& error) {
    set_error("NotReadyError", error);
  } catch (const QueryError& error) {
    set_error("QueryError", error);
  } catch (const UsageError& error) {
    set_error("UsageError", error);
  } catch (const OutputError& error) {
    set_error("OutputError", error);
  } catch (const MemoryError& error) {
    set_error("OutOfMemoryError", error);
  } catch (const DeviceUnavailableError& error) {
    set_error("DeviceUnavailableError", error);
  } catch (const DeviceFailureError& error) {
    set_error("DeviceFailureError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace

void translate_errors() { nb::register_exception_translator(translate); }

}  // namespace warplog::python
