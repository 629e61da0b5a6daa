// Takes one of the outputs of another process.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

namespace warplog::frontend {

/// A file in memory. Unlike a pipe, it need not be drained while the process runs. Throws `std::system_error`.
class Capture {
 public:
  Capture() {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "no temporary file");
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] std::string text() const {
    std::string text;
    std::array<char, 1U << 16U> block{};
    while (const ssize_t size = pread(descriptor_, block.data(), block.size(), static_cast<off_t>(text.size()))) {
      if (size < 0) throw std::system_error(errno, std::generic_category(), "its output is unreadable");
      text.append(block.data(), static_cast<std::size_t>(size));
    }
    return text;
  }

 private:
  int descriptor_ = memfd_create("warplog", MFD_CLOEXEC);
};

}  // namespace warplog::frontend
