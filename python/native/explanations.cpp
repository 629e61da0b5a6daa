#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/bindings.hpp"
#include "python/native/interruption.hpp"
#include "python/native/runs.hpp"
#include "python/native/values.hpp"
#include "warplog/database.hpp"

namespace warplog::python {
namespace {

using Held = const Owner<Database>&;

nb::tuple to_python(const Rule& rule) {
  return nb::make_tuple(to_message(rule.text), to_message(rule.file), rule.line);
}

/// Without a row, the text is a whole fact.
nb::tuple why(Held database, nb::handle fact, nb::handle values, std::uint32_t depth, std::optional<double> timeout) {
  const std::string text = to_bytes(fact);
  const Row row = values.is_none() ? Row{} : to_row(values);
  const Proof proof = interruptibly(database.cancellation(), [&](const std::stop_token& stop) {
    const WhyOptions options{depth, stop, to_duration(timeout)};
    return values.is_none() ? database->why(text, options) : database->why(text, row, options);
  });
  nb::list steps;
  for (const Proof::Step& step : proof.steps) {
    steps.append(nb::make_tuple(static_cast<int>(step.reason), to_message(step.text), step.relation,
                                from_row(step.values), to_python(step.rule), step.premises));
  }
  return nb::make_tuple(to_message(to_string(proof)), steps);
}

nb::tuple why_not(Held database, nb::handle fact, nb::handle values, std::optional<double> timeout) {
  const std::string text = to_bytes(fact);
  const Row row = values.is_none() ? Row{} : to_row(values);
  const WhyNot failures = interruptibly(database.cancellation(), [&](const std::stop_token& stop) {
    const WhyNotOptions options{stop, to_duration(timeout)};
    return values.is_none() ? database->why_not(text, options) : database->why_not(text, row, options);
  });
  nb::list attempts;
  for (const auto& [rule, passed, failed] : failures.attempts)
    attempts.append(nb::make_tuple(to_python(rule), to_messages(passed), to_message(failed)));
  return nb::make_tuple(to_message(to_string(failures)), failures.holds, failures.is_given, attempts);
}

nb::list rules(Held database) {
  nb::list all;
  for (const Rule& rule : without_gil([&] { return database->rules(); })) all.append(to_python(rule));
  return all;
}

nb::object plan(Held database, nb::handle rule) {
  const std::string text = to_bytes(rule);
  return to_message(without_gil([&] { return database->plan(text); }));
}

}  // namespace

void bind_explanations(nb::module_& module) {
  module.def("why", why, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none());
  module.def("why_not", why_not, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("rules", rules);
  module.def("plan", plan);
  module.def("dependencies_dot",
             [](Held database) { return to_message(without_gil([&] { return database->dependencies_dot(); })); });
  module.def("graph_dot", [](Held database, std::uint16_t flags) {
    return to_message(without_gil([&] { return database->graph_dot(static_cast<GraphFlags>(flags)); }));
  });
}

}  // namespace warplog::python
