#include "python/native/values.hpp"

#include <variant>

#include "warplog/errors.hpp"

namespace warplog::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

nb::object decode(std::string_view bytes, const char* errors) {
  return checked(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), errors));
}

nb::handle branch_type() {
  // An import may release the GIL, so it cannot stand in the initialiser of a static.
  static PyObject* type = nullptr;
  if (type == nullptr) type = nb::object(nb::module_::import_("warplog._values").attr("Branch")).release().ptr();
  return type;
}

bool is_text(nb::handle object) { return PyUnicode_Check(object.ptr()) || PyBytes_Check(object.ptr()); }

bool is_tuple_or_list(nb::handle object) { return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr()); }

Value to_integer(nb::handle integer) {
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow == 0) return number;
  const std::uint64_t large = PyLong_AsUnsignedLongLong(integer.ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  throw InputError("an integer does not fit in 64 bits");
}

/// Spares NumPy's plain numbers a call of Python code.
bool may_be_time(nb::handle object) {
  const nb::object kind = nb::getattr(nb::getattr(object, "dtype", nb::none()), "kind", nb::none());
  return !is_text(kind) || to_bytes(kind) == "M" || to_bytes(kind) == "m";
}

/// Calls a function of _times.py.
nb::object call_times(const char* function, nb::handle object) {
  static PyObject* module = nullptr;
  if (module == nullptr) module = nb::module_::import_("warplog._times").release().ptr();
  try {
    return nb::handle(module).attr(function)(object);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    throw InputError(to_bytes(nb::str(error.value())));
  }
}

std::optional<Count> to_count(const nb::object& pair) {
  if (pair.is_none()) return std::nullopt;
  return Count{to_integer(nb::object(pair[0])), to_bytes(nb::object(pair[1]))};
}

/// Such as NumPy's scalars.
Value to_foreign_number(nb::handle object) {
  if (is_missing(object)) return Nil{};
  // In some units, NumPy's times pass for numbers.
  if (std::optional<Count> time = count_time(object)) return std::move(time->integer);
  if (PyIndex_Check(object.ptr()) != 0) {
    if (PyObject* const integer = PyNumber_Index(object.ptr())) return to_integer(nb::steal(integer));
  } else if (const double number = PyFloat_AsDouble(object.ptr()); PyErr_Occurred() == nullptr) {
    return number;
  }
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
  PyErr_Clear();
  throw InputError("expected an int, a float, a str, bytes, a time, a tuple, None or a Branch, found " +
                   to_bytes(nb::inst_name(object)));
}

Value to_value(nb::handle object, std::size_t depth);

std::vector<Value> to_fields(nb::handle sequence, std::size_t depth) {
  if (depth > Value::kMaxDepth) {
    throw InputError("a value is nested more than " + std::to_string(Value::kMaxDepth) + " deep");
  }
  std::vector<Value> fields;
  fields.reserve(nb::len_hint(sequence));
  for (const nb::handle field : sequence) fields.push_back(to_value(field, depth));
  return fields;
}

Value to_value(nb::handle object, std::size_t depth) {
  if (PyLong_Check(object.ptr())) return to_integer(object);
  if (is_text(object)) return to_bytes(object);
  if (PyFloat_Check(object.ptr())) return PyFloat_AsDouble(object.ptr());
  if (object.is_none()) return Nil{};
  if (is_tuple_or_list(object)) return Record{to_fields(object, depth + 1)};
  if (!nb::isinstance(object, branch_type())) return to_foreign_number(object);
  return Branch{to_bytes(nb::getattr(object, "name")), to_fields(nb::getattr(object, "fields"), depth + 1)};
}

struct Exporter {
  nb::object operator()(Nil /*nil*/) const { return nb::none(); }
  nb::object operator()(std::int64_t number) const { return checked(PyLong_FromLongLong(number)); }
  nb::object operator()(std::uint64_t number) const { return checked(PyLong_FromUnsignedLongLong(number)); }
  nb::object operator()(double number) const { return checked(PyFloat_FromDouble(number)); }
  nb::object operator()(const std::string& symbol) const { return to_str(symbol); }
  nb::object operator()(const Record& record) const { return from_row(record.fields); }
  nb::object operator()(const Branch& branch) const {
    return branch_type()(to_str(branch.name), *from_row(branch.fields));
  }
};

}  // namespace

Value to_value(nb::handle object) { return to_value(object, 0); }

Row to_row(nb::handle object) { return is_row(object) ? to_fields(object, 0) : Row(1, to_value(object)); }

bool is_builtin(nb::handle object) {
  return PyLong_Check(object.ptr()) || is_text(object) || PyFloat_Check(object.ptr()) || object.is_none() ||
         is_tuple_or_list(object);
}

bool is_missing(nb::handle object) { return may_be_time(object) && call_times("is_missing", object).is(Py_True); }

bool is_row(nb::handle object) {
  return is_tuple_or_list(object) || (PySequence_Check(object.ptr()) != 0 && !is_text(object));
}

std::optional<Count> count_time(nb::handle object) {
  return may_be_time(object) ? to_count(call_times("count_time", object)) : std::nullopt;
}

std::optional<Count> count_decimal(nb::handle object) {
  return PyIndex_Check(object.ptr()) == 0 ? to_count(call_times("count_decimal", object)) : std::nullopt;
}

nb::object from_value(const Value& value) { return std::visit(Exporter{}, value.variant()); }

nb::object from_row(const Row& row) {
  nb::object tuple = checked(PyTuple_New(static_cast<Py_ssize_t>(row.size())));
  Py_ssize_t at = 0;
  for (const Value& value : row) PyTuple_SetItem(tuple.ptr(), at++, from_value(value).release().ptr());
  return tuple;
}

nb::object to_str(std::string_view bytes) { return decode(bytes, "surrogateescape"); }

std::string to_bytes(nb::handle text) {
  if (!is_text(text)) throw nb::type_error("expected a str or bytes");
  PyObject* const encoded = PyBytes_Check(text.ptr())
                                ? text.inc_ref().ptr()
                                : PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) {
    if (PyErr_ExceptionMatches(PyExc_UnicodeError) == 0) throw nb::python_error();
    PyErr_Clear();
    throw InputError("a str holds a surrogate that stands for no byte");
  }
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

nb::object to_message(std::string_view bytes) { return decode(bytes, "backslashreplace"); }

nb::tuple to_messages(const std::vector<std::string>& lines) {
  nb::list messages;
  for (const std::string& line : lines) messages.append(to_message(line));
  return nb::tuple(messages);
}

}  // namespace warplog::python
