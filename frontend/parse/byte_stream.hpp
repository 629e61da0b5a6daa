// Feeds the lexer a text's bytes where they lie.
#pragma once

#include <CharStream.h>
#include <misc/Interval.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace warplog::frontend {

/// ANTLR's own stream would copy the text into code points, and refuse strings that are not UTF-8.
class ByteStream final : public antlr4::CharStream {
 public:
  explicit ByteStream(std::string_view text) : text_(text) {}

  /// The lexer caches its transitions for ASCII only. All bytes above mean the same to it as the last one below.
  std::size_t LA(ssize_t distance) override {
    constexpr unsigned char kLastAscii = 0x7F;
    const std::size_t at = cursor_ + static_cast<std::size_t>(distance > 0 ? distance - 1 : distance);
    return at < text_.size() ? std::min(static_cast<unsigned char>(text_[at]), kLastAscii) : EOF;
  }

  void consume() override { ++cursor_; }
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  std::size_t index() override { return cursor_; }
  void seek(std::size_t index) override { cursor_ = index; }
  std::size_t size() override { return text_.size(); }
  [[nodiscard]] std::string getSourceName() const override { return UNKNOWN_SOURCE_NAME; }
  [[nodiscard]] std::string toString() const override { return std::string(text_); }

  std::string getText(const antlr4::misc::Interval& interval) override {
    return std::string(text_.substr(static_cast<std::size_t>(interval.a), interval.length()));
  }

 private:
  std::string_view text_;
  std::size_t cursor_ = 0;
};

}  // namespace warplog::frontend
