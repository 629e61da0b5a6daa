#include "cli/report_file.hpp"

#include "cli/interruption.hpp"
#include "runtime/io/staged_file.hpp"

namespace warplog::cli {

void check_report_file(const std::filesystem::path& file) {
  const Interruption interruption(Interruption::CtrlC::Ends);
  runtime::StagedFile::check_writable(file);
}

void write_report_file(const std::filesystem::path& file, std::string_view text) {
  const Interruption interruption(Interruption::CtrlC::Ends);
  replace_file(file, text);
}

void replace_file(const std::filesystem::path& file, std::string_view text) {
  runtime::StagedFile staged(file, false);
  staged.write(text);
  staged.close();
  staged.publish();
}

}  // namespace warplog::cli
