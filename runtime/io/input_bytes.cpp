#include "runtime/io/input_bytes.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <istream>
#include <memory>
#include <new>
#include <stdexcept>
#include <system_error>

#include "runtime/io/isolated_thread.hpp"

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

InputBytes::InputBytes(const std::filesystem::path& file) {
  // It may be a database that the application has locked, and closing it here would drop those locks.
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
    IsolatedThread().run([&] { read(file); });
  } else {
    read(file);
  }
}

void InputBytes::read(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzdopen(descriptor, "rb"), gzclose);
  if (!stream) throw std::bad_alloc();

  std::error_code no_size;  // A pipe has none.
  const std::size_t size = std::filesystem::file_size(file, no_size);
  if (!no_size && size > kBlockBytes && gzdirect(stream.get()) != 0) {
    void* const address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (address == MAP_FAILED) throw std::system_error(errno, std::generic_category());
    mapping_ = {static_cast<char*>(address), {size}};
    return;
  }
  append_blocks(copy_, [&](char* destination) {
    const std::size_t count = gzfread(destination, 1, kBlockBytes, stream.get());
    check(stream.get());
    return count;
  });
}

InputBytes::InputBytes(std::istream& stream) {
  append_blocks(copy_, [&](char* destination) {
    return static_cast<std::size_t>(stream.read(destination, kBlockBytes).gcount());
  });
  if (stream.bad()) throw std::runtime_error("the stream failed");
}

void InputBytes::put_aside(std::string_view part) const {
  if (!mapping_ || part.empty()) return;
  const std::size_t offset = part.data() - mapping_.get();
  const std::size_t into_page = offset % static_cast<std::size_t>(getpagesize());
  madvise(mapping_.get() + offset - into_page, into_page + part.size(), MADV_DONTNEED);
}

void InputBytes::Unmap::operator()(char* address) const { munmap(address, bytes); }

}  // namespace warplog::runtime
