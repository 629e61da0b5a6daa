#include "cli/report_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "warplog/errors.hpp"

namespace warplog::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& file) {
  throw OutputError("cannot write " + file.string() + ": " + std::generic_category().message(errno));
}

}  // namespace

void check_report_file(const fs::path& file) {
  std::error_code ignored;
  // Opening a pipe would wait for its reader, and closing it would end that.
  if (fs::is_fifo(file, ignored)) return;
  const bool was_there = fs::exists(fs::symlink_status(file, ignored));
  if (!std::ofstream(file, std::ios::app)) refuse(file);
  if (!was_there) fs::remove(file, ignored);
}

void write_report_file(const fs::path& file, std::string_view text) {
  std::ofstream stream(file);
  stream << text;
  stream.close();
  if (!stream) refuse(file);
}

}  // namespace warplog::cli
