#include "warplog/database.hpp"

#include <nanoarrow/nanoarrow.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <charconv>
#include <sstream>

#include "python/native/bindings.hpp"
#include "python/native/callbacks.hpp"
#include "python/native/facts.hpp"
#include "python/native/interruption.hpp"
#include "python/native/runs.hpp"
#include "python/native/tensors.hpp"
#include "python/native/values.hpp"

namespace warplog::python {
namespace {

using Held = const Owner<Database>&;
using Name = const std::string&;
using Path = std::filesystem::path;
using Texts = std::vector<std::string>;

void set_device(Options& options, std::string_view name) {
  constexpr std::string_view kNumbered = "gpu:";
  if (name.starts_with(kNumbered)) {
    const char* const last = name.data() + name.size();
    const auto [end, error] = std::from_chars(name.data() + kNumbered.size(), last, options.gpu);
    if (error == std::errc{} && end == last && options.gpu >= 0) name = to_string(Device::Gpu);
  }
  for (const Device device : {Device::Auto, Device::Gpu, Device::Cpu}) {
    if (name != to_string(device)) continue;
    options.device = device;
    return;
  }
  throw nb::value_error("device must be 'auto', 'gpu' or 'cpu', or 'gpu:N' with a GPU's number");
}

void bind_options(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_prop_rw(
          "device", [](const Options& options) { return to_string(options.device); }, set_device)
      .def_ro("gpu", &Options::gpu)
      .def_rw("threads", &Options::threads)
      .def_rw("memory_limit", &Options::memory_limit, nb::arg().none())
      .def_rw("include_directories", &Options::include_directories)
      .def_rw("macros", &Options::macros)
      .def_rw("preprocess", &Options::preprocess)
      .def_rw("preprocessor", &Options::preprocessor)
      .def_rw("legacy", &Options::legacy)
      .def_rw("silenced_warnings", &Options::silenced_warnings)
      .def_rw("libraries", &Options::libraries)
      .def_rw("library_directories", &Options::library_directories)
      .def("add_pragma", [](Options& options, Name key, Name value) { options.pragmas.emplace(key, value); });
}

Owner<Database> compile(nb::handle source, const Options& options) {
  std::string text = to_bytes(source);
  return Owner(without_gil([&] { return Database(std::move(text), options); }));
}

std::uint64_t change_rows(Held database, Name relation, nb::handle iterable, bool removes, bool skips_nulls) {
  const Facts facts(iterable, relation, without_gil([&] { return (*database)[relation].columns(); }), skips_nulls);
  const GilRelease release;
  try {
    if (removes) return database->remove(relation, facts.rows());
    database->insert(relation, facts.rows());
  } catch (const InputError& error) {
    throw facts.renumbered(error);
  }
  return 0;
}

std::uint64_t change_tensors(Held database, Name relation, const nb::list& exports, bool removes) {
  std::vector<ForeignTensor> tensors;
  std::vector<TensorView> views;
  for (const nb::handle exported : exports) {
    if (!nb::try_cast(exported, tensors.emplace_back()))
      throw InputError("the tensor is of a kind that cannot be read");
    views.push_back(view_of(tensors.back()));
  }
  const GilRelease release;
  if (removes) return database->remove_tensors(relation, views);
  database->insert_tensors(relation, views);
  return 0;
}

ArrowArrayStream& stream_in(const nb::capsule& capsule) {
  return *static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
}

/// Of a table's columns. A stream that fails has none, and says why when it is read.
nb::list arrow_names(const nb::capsule& capsule) {
  ArrowArrayStream& stream = stream_in(capsule);
  ArrowSchema schema{};
  nb::list names;
  if (stream.release == nullptr || without_gil([&] { return stream.get_schema(&stream, &schema); }) != 0) return names;
  const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> owner(&schema, schema.release);
  if (std::string_view(schema.format) != "+s") return names;
  for (const ArrowSchema* const column : std::span(schema.children, static_cast<std::size_t>(schema.n_children))) {
    names.append(to_str(column->name == nullptr ? "" : column->name));
  }
  return names;
}

std::uint64_t change_arrow(Held database, Name relation, const nb::capsule& capsule, const std::vector<int>& places,
                           bool removes, bool skips_nulls) {
  const TableOptions options{{places.begin(), places.end()}, skips_nulls};
  ArrowArrayStream& stream = stream_in(capsule);
  const GilRelease release;
  if (removes) return database->remove_arrow(relation, stream, options);
  database->insert_arrow(relation, stream, options);
  return 0;
}

nb::tuple run(Held database, const RunOptions& options) {
  return run_interruptibly(database.cancellation(), options,
                           [&](const auto& with_stop) { return database->run(with_stop); });
}

nb::object add(Held database, nb::handle source) {
  std::string text = to_bytes(source);
  return to_message(without_gil([&] { return database->add(std::move(text)); }));
}

bool retract(Held database, nb::handle source) {
  std::string text = to_bytes(source);
  return without_gil([&] { return database->retract(std::move(text)); });
}

Owner<Query> prepare(Held database, nb::handle source, const Texts& parameters) {
  const std::string text = to_bytes(source);
  return Owner(without_gil([&] { return database->prepare(text, parameters); }), database.cancellation());
}

Rows query(Held database, nb::handle source, const nb::dict& parameters) {
  const std::string text = to_bytes(source);
  std::map<std::string, Value> values;
  for (const auto [name, value] : parameters) values.emplace(to_bytes(name), to_value(value));
  return interruptibly(database.cancellation(),
                       [&](const std::stop_token& stop) { return database->query(text, values, {.stop = stop}); });
}

Owner<Relation> relation(Held database, Name name) {
  return Owner(without_gil([&] { return (*database)[name]; }), database.cancellation());
}

nb::list relations(Held database) {
  nb::list owners;
  for (Relation& relation : without_gil([&] { return database->relations(); })) {
    owners.append(Owner(std::move(relation), database.cancellation()));
  }
  return owners;
}

nb::tuple write_outputs(Held database, const Path& directory) {
  std::ostringstream console;
  const Texts warnings = interruptibly(database.cancellation(), [&](const std::stop_token& stop) {
    return database->write_outputs(directory, console, stop);
  });
  return nb::make_tuple(to_str(console.view()), to_messages(warnings));
}

nb::tuple export_file(Held database, Name relation, const Path& file) {
  return to_messages(interruptibly(database.cancellation(), [&](const std::stop_token& stop) {
    return database->export_file(relation, file, stop);
  }));
}

void register_functor(Held database, Name name, nb::handle function) {
  without_gil([&] { database->register_functor(name, make_functor(function)); });
}

void set_debug_listener(Held database, nb::handle callbacks) {
  const std::shared_ptr<DebugListener> listener = callbacks.is_none() ? nullptr : make_listener(callbacks);
  without_gil([&] { database->set_debug_listener(listener); });
}

}  // namespace

void bind_database(nb::module_& module) {
  bind_options(module);
  const nb::call_guard<GilRelease> blocks;
  nb::class_<Owner<Database>>(module, "Database")
      .def("warnings", [](Held database) { return to_message(without_gil([&] { return database->warnings(); })); })
      .def("relations", relations)
      .def("relation", relation)
      .def("change_rows", change_rows)
      .def("change_tensors", change_tensors)
      .def("change_arrow", change_arrow)
      .def("add", add)
      .def("retract", retract)
      .def("register_functor", register_functor)
      .def(
          "load_inputs", [](Held database, const Path& directory) { database->load_inputs(directory); }, blocks)
      .def(
          "import_file", [](Held database, Name name, const Path& file) { database->import_file(name, file); }, blocks)
      .def("export_file", export_file)
      .def(
          "save", [](Held database, const Path& directory) { database->save(directory); }, blocks)
      .def(
          "checkpoint", [](Held database, const Path& file) { database->checkpoint(file); }, blocks)
      .def("run", run)
      .def("cancel", [](Held database) { database.cancellation().cancel(); })
      .def("prepare", prepare)
      .def("query", query)
      .def("set_debug_listener", set_debug_listener, nb::arg().none())
      .def(
          "set_debug_state", [](Held database, Name name, bool on) { database->set_debug_state(name, on); }, blocks)
      .def(
          "debug_state", [](Held database, Name name) { return database->debug_state(name); }, blocks)
      .def("write_outputs", write_outputs);
  module.def("arrow_names", arrow_names);
  module.def("compile", compile);
  module.def("open", [](const Path& path, const Options& options) {
    return Owner(without_gil([&] { return Database::open(path, options); }));
  });
  module.def("compile_file", [](const Path& path, const Options& options) {
    return Owner(without_gil([&] { return Database::from_file(path, options); }));
  });
}

}  // namespace warplog::python
