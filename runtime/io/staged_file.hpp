#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

struct gzFile_s;  // NOLINT(readability-identifier-naming): the name is zlib's.

namespace warplog::runtime {

/// An output file that is written under a temporary name, so that a failure leaves the earlier file whole. A device or
/// a pipe must not be replaced, and is written directly. Failures throw OutputError.
class StagedFile {
 public:
  /// Finds out whether the file can be made, and leaves nothing behind.
  static void check_writable(const std::filesystem::path& target);

  StagedFile(std::filesystem::path target, bool compress);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  /// Removes what was not published.
  ~StagedFile();

  void write(std::string_view bytes);
  /// Checks that all that was written has arrived.
  void close();
  /// Gives the closed file its name.
  void publish();

 private:
  [[noreturn]] void fail(std::error_code cause) const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty when there is nothing to rename or to remove.
  gzFile_s* stream_ = nullptr;       // zlib also writes what is not compressed.
};

}  // namespace warplog::runtime
