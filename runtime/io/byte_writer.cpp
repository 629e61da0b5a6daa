#include "runtime/io/byte_writer.hpp"

#include <poll.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

namespace warplog::runtime {

long checked(long result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void Descriptor::close() {
  if (number_ >= 0) checked(::close(std::exchange(number_, -1)));
}

ByteWriter::ByteWriter(int descriptor, bool compress) : descriptor_(descriptor) {
  if (!compress) return;
  constexpr int kGzipWindow = MAX_WBITS + 16;
  constexpr int kMemoryLevel = 8;
  gzip_.reset(new z_stream{});
  if (deflateInit2(gzip_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc();
}

void ByteWriter::write(std::string_view bytes) {
  if (!gzip_) return write_plain(bytes);
  constexpr std::size_t kMostAtOnce = 1 << 30;  // zlib counts in 32 bits.
  for (std::size_t at = 0; at < bytes.size(); at += kMostAtOnce)
    write_deflated(bytes.substr(at, kMostAtOnce), Z_NO_FLUSH);
}

void ByteWriter::finish() {
  if (gzip_) write_deflated({}, Z_FINISH);
}

void ByteWriter::write_plain(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EAGAIN) {
      // Whoever shares the descriptor may have made it non-blocking.
      pollfd room{.fd = descriptor_, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (count >= 0 || errno != EINTR) {
      bytes.remove_prefix(checked(count));
    }
  }
}

void ByteWriter::write_deflated(std::string_view bytes, int flush) {
  gzip_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  gzip_->avail_in = static_cast<uInt>(bytes.size());
  std::array<char, 1 << 15> block;
  do {
    gzip_->next_out = reinterpret_cast<Bytef*>(block.data());
    gzip_->avail_out = block.size();
    deflate(gzip_.get(), flush);
    write_plain({block.data(), block.size() - gzip_->avail_out});
  } while (gzip_->avail_out == 0);
}

void ByteWriter::EndStream::operator()(z_stream_s* stream) const {
  deflateEnd(stream);
  delete stream;
}

}  // namespace warplog::runtime
