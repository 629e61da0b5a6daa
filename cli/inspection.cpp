#include "cli/inspection.hpp"

#include <iostream>

#include "cli/profile/json.hpp"
#include "cli/profile/page.hpp"
#include "cli/report_file.hpp"

namespace warplog::cli {

Inspection::Inspection(const Arguments& arguments, const Database& database)
    : arguments_(arguments), profile_file_(arguments.profile_file.value_or(database.pragma("profile").value_or(""))) {
  if (wants_profile()) check_report_file(profile_file_);
  if (arguments.graph_file) check_report_file(*arguments.graph_file);
}

void Inspection::write(Database& database, const Receipt& receipt) const {
  if (wants_profile())
    write_report_file(profile_file_, describe_profile(receipt, profile_file_, arguments_.program.value().string()));
  // Why a run failed matters more than that it had no graph.
  if (arguments_.graph_file && (receipt.device == Device::Gpu || receipt.status == Status::Converged))
    write_report_file(*arguments_.graph_file, database.graph_dot(arguments_.graph_flags));
}

std::string describe_profile(const Receipt& receipt, const std::string& file, const std::string& program) {
  return file.ends_with(".html") ? profile_page(receipt, program) : profile_json(receipt);
}

std::string draw_dependencies(const std::filesystem::path& program, Options options) {
  options.device = Device::Cpu;
  // Such a database looks for its functors only when it is run.
  options.outputs_only = false;
  const Database database = Database::from_file(program, options);
  std::cerr << database.warnings();
  return database.dependencies_dot();
}

}  // namespace warplog::cli
