#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace warplog::cli {

/// Standard input, line by line.
class LineSource {
 public:
  enum class Event : std::uint8_t { Line, Cancelled, End };

  LineSource() = default;
  LineSource(const LineSource&) = delete;
  LineSource& operator=(const LineSource&) = delete;
  virtual ~LineSource() = default;

  /// Gives the line without its line break.
  virtual Event read(std::string& line, bool continues_entry) = 0;
  /// Whether input has come, or comes within that time.
  [[nodiscard]] virtual bool has_more(std::chrono::milliseconds patience) const;
};

/// Reads the descriptor itself, as a stream cannot tell whether it would wait.
class PipedLines final : public LineSource {
 public:
  Event read(std::string& line, bool continues_entry) override;
  [[nodiscard]] bool has_more(std::chrono::milliseconds patience) const override;

 private:
  std::string buffer_;
  std::size_t at_ = 0;
};

}  // namespace warplog::cli
