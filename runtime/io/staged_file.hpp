#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "runtime/io/byte_writer.hpp"
#include "runtime/io/pending_change.hpp"

namespace warplog::runtime {

/// An output file that is written under a temporary name, so that a failure leaves the earlier file whole. A device, a
/// pipe or an open descriptor must not be replaced, and is written directly. Failures throw OutputError.
class StagedFile {
 public:
  /// Finds out whether the file can be made, and leaves nothing behind.
  static void check_writable(const std::filesystem::path& target);

  enum class Publishing : std::uint8_t {
    KeepsIdentity,  ///< It is copied into the earlier file if that has other names, or an owner that it cannot be
                    ///< given.
    Atomic,         ///< It is always renamed, once it is on the disk.
  };

  StagedFile(const std::filesystem::path& target, bool compress, Publishing publishing = Publishing::KeepsIdentity);

  void write(std::string_view bytes);
  /// Checks that all that was written has arrived, and that there is room to publish it.
  void close();
  /// Gives the closed file its name or, where a new file cannot stand in for the earlier one, copies it into that.
  void publish();

 private:
  /// Removes its file, if it names one.
  struct Temporary {
    Temporary() = default;
    ~Temporary();
    void remove();

    std::filesystem::path path;
    PendingChange change{[this] { remove(); }};
  };

  void stage();
  void create_temporary(const std::filesystem::path& folder, unsigned mode);
  void copy_into_target();

  std::filesystem::path target_;
  Temporary temporary_;
  bool may_copy_;
  bool copies_ = false;
  Descriptor file_;
  std::optional<ByteWriter> writer_;
};

}  // namespace warplog::runtime
