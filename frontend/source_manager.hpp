// The texts of a program, and the way back from a place in them to the user's file and line.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/diagnostic.hpp"
#include "frontend/program.hpp"
#include "frontend/source/original_lines.hpp"

namespace warplog::frontend {

/// A range of bytes. All texts lie end to end in one space of offsets, so a span need not name its file.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// A copy shares the texts, which do not change once they have been parsed.
class SourceManager {
 public:
  /// Keeps a text, less its byte order mark. Gives nothing if the texts would pass 4 GiB together.
  [[nodiscard]] std::optional<Span> add(std::string name, std::string text, std::uint32_t first_line = 1);

  /// The same for the text that a preprocessor has made of `original`.
  [[nodiscard]] std::optional<Span> add_preprocessed(const std::string& name, std::string text, std::string original);

  /// Says, as a preprocessor's line marker does, where the line after `marker` came from. An empty `file` is the
  /// current one. A text's markers must be given in order.
  void mark_line(Span marker, std::string file, std::uint32_t line);

  /// Forgets the texts in which none of the places lies.
  void keep_only(const std::vector<Span>& places);

  /// Valid for as long as the manager keeps the text.
  [[nodiscard]] std::string_view text(Span span) const;

  /// Points a diagnostic at a span, in the line as the user wrote it.
  void place(Diagnostic& diagnostic, Span span) const;

  /// Where the span begins, by the line markers.
  [[nodiscard]] Position position(Span span) const;

  /// `file.dl:LINE:COL`, for a note to point at a second place.
  [[nodiscard]] std::string where(Span span) const;

 private:
  /// The lines of a text from `first_line` on are those of `file` from `file_line` on.
  struct Origin {
    std::uint32_t first_line = 0;
    std::string file;
    std::uint32_t file_line = 0;
  };

  struct Source {
    std::uint32_t begin = 0;
    std::string text;
    std::vector<std::uint32_t> line_begins;
    std::vector<Origin> origins;
    std::unique_ptr<OriginalLines> originals;  ///< If a preprocessor has made the text.

    [[nodiscard]] std::uint32_t line_at(std::uint32_t offset) const;
  };

  /// The line on which the span begins, without its line end.
  [[nodiscard]] std::string_view line(Span span) const;
  /// How many texts begin at or before the offset.
  [[nodiscard]] std::size_t count_up_to(std::uint32_t offset) const;
  [[nodiscard]] Source& source_at(std::uint32_t offset) const { return *sources_[count_up_to(offset) - 1]; }

  std::vector<std::shared_ptr<Source>> sources_;
  std::uint32_t next_offset_ = 0;
};

}  // namespace warplog::frontend
