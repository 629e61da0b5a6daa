#include "cli/generation.hpp"

#include "cli/interruption.hpp"
#include "standalone/cpp_source.hpp"
#include "standalone/executable.hpp"

namespace warplog::cli {

std::string generate(const Arguments& arguments) {
  Options options = arguments.options;
  const auto remember = [&](const std::string& pragma, const std::optional<std::string>& value) {
    if (!value) return;
    options.pragmas.erase(pragma);
    options.pragmas.emplace(pragma, *value);
  };
  remember("fact-dir", arguments.fact_directory);
  remember("output-dir", arguments.output_directory);
  remember("profile", arguments.profile_file);
  const standalone::Translation translation = standalone::translate(arguments.program.value(), options);

  const Interruption interruption(Interruption::CtrlC::Ends);
  const Generation& wanted = arguments.generation;
  if (wanted.executable) standalone::write_executable(translation.image, *wanted.executable);
  if (wanted.file) standalone::write_cpp_file(translation, *wanted.file, wanted.name_space);
  if (wanted.folder) standalone::write_cpp_folder(translation, *wanted.folder, wanted.name_space);
  return translation.warnings;
}

}  // namespace warplog::cli
