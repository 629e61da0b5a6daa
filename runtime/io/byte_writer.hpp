#pragma once

#include <memory>
#include <string_view>

struct z_stream_s;  // NOLINT(readability-identifier-naming): the name is zlib's.

namespace warplog::runtime {

/// Gives a system call's result, or throws std::system_error if that is negative.
long checked(long result);

/// Owns an open file.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes the result of a call that opens a file. Throws std::system_error if that failed.
  explicit Descriptor(int result) : number_(static_cast<int>(checked(result))) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  /// Throws std::system_error, as a network file system may report a failed write only now.
  void close();

 private:
  int number_ = -1;
};

/// Writes bytes to a descriptor that it does not own, as they are or in gzip's format. Throws std::system_error.
class ByteWriter {
 public:
  ByteWriter(int descriptor, bool compress);

  void write(std::string_view bytes);
  /// Nothing may be written after this.
  void finish();

 private:
  struct EndStream {
    void operator()(z_stream_s* stream) const;
  };

  void write_plain(std::string_view bytes) const;
  void write_deflated(std::string_view bytes, int flush);

  int descriptor_;
  std::unique_ptr<z_stream_s, EndStream> gzip_;
};

}  // namespace warplog::runtime
