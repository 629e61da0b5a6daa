#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace warplog::runtime {

/// Collects text in a fixed amount of memory. One row can be longer than any limit, as records share their parts.
class TextBuffer {
 public:
  using Writer = std::function<void(std::string_view)>;

  /// When it is full, the text goes to `write`. With no writer, it overflows instead: text is lost.
  explicit TextBuffer(std::size_t capacity, Writer write = {}) : capacity_(capacity), write_(std::move(write)) {
    text_.reserve(capacity);
  }

  TextBuffer& operator+=(std::string_view part) {
    if (part.size() <= capacity_ - text_.size()) {
      text_ += part;
    } else if (write_) {
      flush();
      write_(part);
    } else {
      has_overflowed_ = true;
    }
    return *this;
  }

  TextBuffer& operator+=(char byte) {
    if (text_.size() == capacity_) return *this += std::string_view(&byte, 1);
    text_ += byte;
    return *this;
  }

  TextBuffer& append(std::string_view part) { return *this += part; }

  void flush() {
    if (!text_.empty()) write_(text_);
    text_.clear();
  }

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }

 private:
  std::size_t capacity_;
  Writer write_;
  std::string text_;
  bool has_overflowed_ = false;
};

}  // namespace warplog::runtime
