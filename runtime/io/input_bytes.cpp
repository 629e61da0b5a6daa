#include "runtime/io/input_bytes.hpp"

#include <zlib.h>

#include <cerrno>
#include <istream>
#include <memory>
#include <new>
#include <stdexcept>
#include <system_error>

namespace warplog::runtime {
namespace {

constexpr unsigned kBlockBytes = 1U << 18;

/// Appends blocks until `read(destination)` gives a short one.
template <typename Read>
void append_blocks(std::string& bytes, const Read& read) {
  for (std::size_t count = kBlockBytes; count == kBlockBytes;) {
    const std::size_t size = bytes.size();
    bytes.resize(size + kBlockBytes);
    count = read(bytes.data() + size);
    bytes.resize(size + count);
  }
}

void check(gzFile stream) {
  int status = Z_OK;
  gzerror(stream, &status);
  if (status == Z_ERRNO) throw std::system_error(errno, std::generic_category());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK) throw std::runtime_error("its gzip data is damaged or cut short");
}

}  // namespace

std::string read_all(const std::filesystem::path& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rbe"), gzclose);
  if (!stream) throw std::system_error(errno, std::generic_category());

  std::string bytes;
  std::error_code no_size;  // A pipe has none.
  if (const auto size = std::filesystem::file_size(file, no_size); !no_size) bytes.reserve(size + kBlockBytes);
  append_blocks(bytes, [&](char* destination) {
    const std::size_t count = gzfread(destination, 1, kBlockBytes, stream.get());
    check(stream.get());
    return count;
  });
  return bytes;
}

std::string read_all(std::istream& stream) {
  std::string bytes;
  append_blocks(bytes, [&](char* destination) {
    return static_cast<std::size_t>(stream.read(destination, kBlockBytes).gcount());
  });
  if (stream.bad()) throw std::runtime_error("the stream failed");
  return bytes;
}

}  // namespace warplog::runtime
