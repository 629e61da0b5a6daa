#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

namespace warplog::runtime {

/// All the bytes of a source of facts. Making one throws std::runtime_error with the cause.
class InputBytes {
 public:
  /// A plain file is mapped. One in gzip's format is inflated, whatever its name.
  explicit InputBytes(const std::filesystem::path& file);
  /// Takes all that is left of the stream.
  explicit InputBytes(std::istream& stream);

  [[nodiscard]] std::string_view view() const {
    return mapping_ ? std::string_view(mapping_.get(), mapping_.get_deleter().bytes) : copy_;
  }

  /// Lets a part that has been read leave the process's memory. It can still be read again.
  void put_aside(std::string_view part) const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(char* address) const;
  };

  void read(const std::filesystem::path& file);

  std::unique_ptr<char, Unmap> mapping_{nullptr, {0}};
  std::string copy_;
};

}  // namespace warplog::runtime
