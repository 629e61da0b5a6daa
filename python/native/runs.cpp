#include "python/native/runs.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "python/native/callbacks.hpp"
#include "python/native/values.hpp"

namespace warplog::python {
namespace {

/// Python's Profile has a class for each of its parts.
class ProfileConverter {
 public:
  nb::object operator()(const Profile& profile) const {
    return type_(profile.seconds, profile.unexplained_seconds, all(profile.rules), all(profile.activities),
                 all(profile.relations), all(profile.launches));
  }

 private:
  template <class Part>
  [[nodiscard]] nb::tuple all(const std::vector<Part>& parts) const {
    nb::list list;
    for (const Part& part : parts) list.append(one(part));
    return nb::tuple(list);
  }

  [[nodiscard]] nb::object one(const Profile::Step& step) const {
    return type_.attr("Step")(to_message(step.text), step.estimated_rows, step.rows);
  }
  [[nodiscard]] nb::object one(const Profile::Plan& plan) const {
    return type_.attr("Plan")(to_message(plan.relation), plan.seconds, plan.new_rows, all(plan.steps));
  }
  [[nodiscard]] nb::object one(const Profile::Rule& rule) const {
    return type_.attr("Rule")(to_message(rule.file), rule.line, rule.column, to_message(rule.text), rule.seconds,
                              rule.work, rule.new_rows, rule.duplicates, all(rule.plans));
  }
  [[nodiscard]] nb::object one(const Profile::Activity& activity) const {
    return type_.attr("Activity")(activity.name, activity.seconds);
  }
  [[nodiscard]] nb::object one(const Profile::Delta& delta) const {
    return type_.attr("Delta")(delta.round, delta.rows);
  }
  [[nodiscard]] nb::object one(const Profile::Relation& relation) const {
    return type_.attr("Relation")(to_message(relation.name), relation.rows, relation.bytes, relation.index_bytes,
                                  relation.stratum, all(relation.deltas));
  }
  [[nodiscard]] nb::object one(const Profile::Launch& launch) const {
    return type_.attr("Launch")(to_message(launch.relation), launch.ending, to_message(launch.subject), launch.round,
                                launch.seconds);
  }

  nb::object type_ = nb::module_::import_("warplog._profile").attr("Profile");
};

nb::object to_python(const Receipt& receipt, const nb::object& listener_error) {
  const nb::module_ types = nb::module_::import_("warplog._receipt");
  nb::list strata;
  for (const Receipt::Stratum& stratum : receipt.strata) {
    strata.append(types.attr("Stratum")(to_messages(stratum.relations), stratum.updated, stratum.rounds));
  }
  return types.attr("Receipt")(to_string(receipt.status), to_message(receipt.message), to_string(receipt.device),
                               receipt.iterations, receipt.launches, receipt.peak_bytes, nb::tuple(strata),
                               to_messages(receipt.warnings), listener_error);
}

RunOptions run_options(std::optional<double> timeout, std::optional<std::uint64_t> max_iterations,
                       std::optional<std::uint64_t> memory_limit, bool profile) {
  return {.max_iterations = max_iterations,
          .timeout = to_duration(timeout),
          .memory_limit = memory_limit,
          .profile = profile};
}

}  // namespace

nb::tuple run_interruptibly(const Cancellation& cancellation, RunOptions options,
                            const std::function<Receipt(const RunOptions&)>& run) {
  Receipt receipt;
  try {
    receipt = interruptibly(cancellation, [&](const std::stop_token& stop) {
      options.stop = stop;
      return run(options);
    });
  } catch (...) {
    take_listener_error().reset();
    throw;
  }
  const nb::object converted = to_python(receipt, take_listener_error());
  return nb::make_tuple(converted, receipt.profile ? ProfileConverter()(*receipt.profile) : nb::none());
}

void bind_runs(nb::module_& module) {
  static_cast<void>(nb::class_<RunOptions>(module, "RunOptions"));
  module.def("run_options", run_options, nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg());
}

}  // namespace warplog::python
