#include "runtime/io/staged_file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Beside the target, because a rename cannot leave its file system.
fs::path temporary_beside(const fs::path& target) {
  static std::atomic<std::uint64_t> serial = 0;
  return target.parent_path() / fmt::format(".warplog-{}-{}.tmp", getpid(), serial++);
}

// Errors are left to the opening of the file, which reports the same cause.

/// /dev/stdout may lead to a plain file, but one that others hold open.
bool is_replaceable(const fs::path& target) {
  std::error_code ignored;
  if (fs::is_symlink(target, ignored) &&
      (target.native().starts_with("/dev/") || target.native().starts_with("/proc/")))
    return false;
  return !fs::exists(target, ignored) || fs::is_regular_file(target, ignored);
}

fs::path behind_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

}  // namespace

void StagedFile::check_writable(const fs::path& target) {
  // Opening a pipe would wait for its reader, and closing it would end that.
  std::error_code ignored;
  if (is_replaceable(target) || fs::is_directory(target, ignored)) const StagedFile trial(target, false);
}

StagedFile::StagedFile(fs::path target, bool compress) : target_(std::move(target)) {
  if (is_replaceable(target_)) {
    target_ = behind_links(target_);
    temporary_ = temporary_beside(target_);
  }
  stream_ = gzopen((temporary_.empty() ? target_ : temporary_).c_str(), compress ? "wbe" : "wbeT");
  if (stream_ == nullptr) fail(last_error());
}

StagedFile::~StagedFile() {
  if (stream_ != nullptr) gzclose(stream_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void StagedFile::write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail(last_error());
}

void StagedFile::close() {
  if (gzclose(std::exchange(stream_, nullptr)) != Z_OK) fail(last_error());
}

void StagedFile::publish() {
  if (temporary_.empty()) return;
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) fail(error);
  temporary_.clear();
}

void StagedFile::fail(std::error_code cause) const {
  throw OutputError(fmt::format("cannot write {}: {}", target_.string(), cause.message()));
}

}  // namespace warplog::runtime
