// What generated C++ finds in the shared library.
#include "cli/command.hpp"
#include "cli/inspection.hpp"
#include "cli/report_file.hpp"
#include "standalone/driven_program.hpp"
#include "warplog/version.hpp"

namespace warplog::cli {
namespace {

using souffle::warplog_entry::EmbeddedProgram;

souffle::SouffleProgram* open_program(const EmbeddedProgram& program, const std::string& profile_file) {
  const standalone::Image image = standalone::decode(program);
  const auto write_profile = [source = image.source](const Receipt& receipt, const std::string& file) {
    replace_file(file, describe_profile(receipt, file, source));
  };
  return standalone::open_driven_program(image, {profile_file, write_profile});
}

int run_main(const EmbeddedProgram& program, int argc, char** argv) {
  std::optional<Database> database;
  return static_cast<int>(run_command(argc, argv, standalone::decode(program), nullptr, database));
}

}  // namespace
}  // namespace warplog::cli

extern "C" WARPLOG_API const souffle::warplog_entry::Library* warplog_library() {
  static const std::string version(warplog::version());
  static const souffle::warplog_entry::Library library{version.c_str(), souffle::warplog_entry::kStandardLibrary,
                                                       warplog::cli::open_program, warplog::cli::run_main};
  return &library;
}
