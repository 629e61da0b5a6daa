#include "cli/repl/line_source.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace warplog::cli {

bool LineSource::has_more(std::chrono::milliseconds patience) const {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, static_cast<int>(patience.count())) > 0;
}

LineSource::Event PipedLines::read(std::string& line, bool /*continues_entry*/) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  line.clear();
  while (true) {
    const std::size_t end = buffer_.find('\n', at_);
    line.append(buffer_, at_, end - at_);
    if (end != std::string::npos) {
      at_ = end + 1;
      return Event::Line;
    }
    at_ = 0;
    buffer_.resize(kBlockBytes);
    const ssize_t count = ::read(STDIN_FILENO, buffer_.data(), buffer_.size());
    if (count < 0 && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot read standard input");
    buffer_.resize(count < 0 ? 0 : count);
    if (count == 0) return line.empty() ? Event::End : Event::Line;
  }
}

bool PipedLines::has_more(std::chrono::milliseconds patience) const {
  return at_ < buffer_.size() || LineSource::has_more(patience);
}

}  // namespace warplog::cli
