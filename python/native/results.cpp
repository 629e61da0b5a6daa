#include <nanoarrow/nanoarrow.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "python/native/bindings.hpp"
#include "python/native/interruption.hpp"
#include "python/native/runs.hpp"
#include "python/native/tensors.hpp"
#include "python/native/values.hpp"
#include "warplog/database.hpp"

namespace warplog::python {
namespace {

nb::list describe(const std::vector<Column>& columns) {
  nb::list pairs;
  for (const Column& column : columns) pairs.append(nb::make_tuple(column.name, to_string(column.type)));
  return pairs;
}

template <class Table>
nb::object tensor_of(const Table& table, std::optional<std::size_t> column) {
  return export_tensor(without_gil([&] { return column ? table.tensor(*column) : table.tensor(); }),
                       column.has_value());
}

nb::list slice(const Rows& rows, std::size_t start, std::size_t count) {
  nb::list tuples;
  for (std::size_t row = start; row < std::min(start + count, rows.size()); ++row) tuples.append(from_row(rows[row]));
  return tuples;
}

nb::capsule to_arrow(const Rows& rows) {
  auto* const stream = new ArrowArrayStream{};
  nb::capsule capsule(stream, "arrow_array_stream", [](void* pointer) noexcept {
    const std::unique_ptr<ArrowArrayStream> held(static_cast<ArrowArrayStream*>(pointer));
    if (held->release != nullptr) held->release(held.get());
  });
  without_gil([&] { rows.to_arrow(*stream); });
  return capsule;
}

bool contains(const Owner<Relation>& relation, nb::handle object) {
  try {
    const Row row = to_row(object);
    return without_gil([&] { return relation->contains(row); });
  } catch (const InputError&) {
    return false;
  }
}

/// Deriving a relation on demand may take long, so Ctrl-C must be able to end it.
const Relation& derived(const Owner<Relation>& relation) {
  if (without_gil([&] { return relation->is_on_demand(); }))
    interruptibly(relation.cancellation(), [&](const std::stop_token& stop) {
      relation->derive(stop);
      return true;
    });
  return *relation;
}

QueryOptions query_options(std::vector<std::string> order_by, std::optional<std::uint64_t> limit,
                           std::optional<double> timeout) {
  return {.limit = limit, .order_by = std::move(order_by), .timeout = to_duration(timeout)};
}

Rows run_query(const Owner<Query>& query, nb::handle arguments, QueryOptions options) {
  const Row row = to_row(arguments);
  return interruptibly(query.cancellation(), [&](const std::stop_token& stop) {
    options.stop = stop;
    return query->run(row, options);
  });
}

}  // namespace

void bind_results(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def("columns", [](const Rows& rows) { return describe(rows.columns()); })
      .def("size", &Rows::size)
      .def("total", &Rows::total)
      .def("slice", slice)
      .def("tensor", tensor_of<Rows>, nb::arg().none())
      .def("to_arrow", to_arrow);

  using Held = const Owner<Relation>&;
  const nb::call_guard<GilRelease> blocks;
  nb::class_<Owner<Relation>>(module, "Relation")
      .def("name", [](Held relation) { return relation->name(); })
      .def("columns", [](Held relation) { return describe(relation->columns()); })
      .def(
          "is_on_demand", [](Held relation) { return relation->is_on_demand(); }, blocks)
      .def("size", [](Held relation) { return without_gil([&whole = derived(relation)] { return whole.size(); }); })
      .def(
          "added", [](Held relation) { return relation->added(); }, blocks)
      .def(
          "removed", [](Held relation) { return relation->removed(); }, blocks)
      .def("contains", contains, nb::arg().none())
      .def(
          "rows",
          [](Held relation, std::optional<std::uint64_t> limit) {
            return without_gil([&whole = derived(relation), limit] { return whole.rows(limit); });
          },
          nb::arg().none())
      .def(
          "tensor",
          [](Held relation, std::optional<std::size_t> column) { return tensor_of(derived(relation), column); },
          nb::arg().none());

  static_cast<void>(nb::class_<QueryOptions>(module, "QueryOptions"));
  module.def("query_options", query_options, nb::arg(), nb::arg().none(), nb::arg().none());
  nb::class_<Owner<Query>>(module, "Query")
      .def("columns", [](const Owner<Query>& query) { return describe(query->columns()); })
      .def("parameters", [](const Owner<Query>& query) { return describe(query->parameters()); })
      .def("run", run_query);
}

}  // namespace warplog::python
