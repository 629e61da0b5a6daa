#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <new>
#include <string_view>
#include <utility>

#include "frontend/reporter.hpp"
#include "frontend/source/files.hpp"
#include "frontend/source/preprocessors.hpp"
#include "frontend/source_manager.hpp"

extern "C" {
#include <mcpp_lib.h>
}

namespace warplog::frontend {
namespace {

/// What mcpp would have printed.
struct Transcript {
  std::string output;
  std::string messages;
  bool is_out_of_memory = false;
  bool failed = false;
};

/// mcpp's callbacks take no context. Only the thread whose turn it is may touch this.
Transcript& current_transcript() {
  static Transcript transcript;
  return transcript;
}

/// No exception may pass through mcpp's frames.
template <typename Writer>
int record(OUTDEST destination, const Writer& write) noexcept {
  Transcript& transcript = current_transcript();
  try {
    write(destination == OUT ? transcript.output : transcript.messages);
  } catch (const std::bad_alloc&) {
    transcript.is_out_of_memory = true;
  }
  return 0;
}

int put_byte(int byte, OUTDEST destination) {
  return record(destination, [&](std::string& text) { text += static_cast<char>(byte); });
}

int put_text(const char* piece, OUTDEST destination) {
  return record(destination, [&](std::string& text) { text += piece; });
}

// NOLINTBEGIN(*-vararg,*-variadic*,*-array-to-pointer-decay,cert-dcl50-cpp): the signature is mcpp's.
int put_formatted(OUTDEST destination, const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  const auto size = static_cast<std::size_t>(std::max(std::vsnprintf(nullptr, 0, format, values), 0));
  va_end(values);
  va_start(values, format);
  record(destination, [&](std::string& text) {
    text.resize(text.size() + size);
    static_cast<void>(std::vsnprintf(&text[text.size() - size], size + 1, format, values));
  });
  va_end(values);
  return 0;
}
// NOLINTEND(*-vararg,*-variadic*,*-array-to-pointer-decay,cert-dcl50-cpp)

Transcript transcribe(std::vector<std::string>& arguments) {
  static std::mutex turn;  // All of mcpp's state is global.
  const std::scoped_lock lock(turn);
  mcpp_set_out_func(put_byte, put_text, put_formatted);
  const int status = mcpp_lib_main(static_cast<int>(arguments.size()), argument_vector(arguments).data());
  Transcript transcript = std::exchange(current_transcript(), {});
  if (transcript.is_out_of_memory) throw std::bad_alloc();
  transcript.failed = status != 0;
  return transcript;
}

/// Removes the first line from `text`, and gives it without its line end.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Follows mcpp's line markers. One names a file that lies beside its includer just as the `#include` did, but for the
/// search directory that the includer was found in, if any, which it puts in front.
class IncludeStack {
 public:
  IncludeStack(std::string name, const std::vector<std::string>& arguments) : name_(std::move(name)) {
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      if (arguments[i - 1] == "-I") prefixes_.push_back(canonical_name(arguments[i]) + '/');
    }
    prefixes_.emplace_back();
  }

  /// The path, from the working directory, of the file that a marker names.
  const std::string& follow(std::string_view marked, bool is_first_line) {
    const auto open = std::ranges::find(files_.rbegin(), files_.rend(), marked, &File::marked);
    if (open != files_.rend() && (!is_first_line || open == files_.rbegin())) {
      files_.erase(open.base(), files_.end());
    } else {
      files_.push_back({std::string(marked), files_.empty() ? name_ : locate(marked)});
    }
    return files_.back().path;
  }

 private:
  struct File {
    std::string marked;
    std::string path;
  };

  [[nodiscard]] std::string locate(std::string_view marked) const {
    const std::filesystem::path folder = std::filesystem::path(files_.back().path).parent_path();
    for (const std::string& prefix : prefixes_) {
      if (!marked.starts_with(prefix)) continue;
      const std::filesystem::path beside = folder / marked.substr(prefix.size());
      if (is_plain_file(beside)) return beside.string();
    }
    return std::string(marked);
  }

  std::string name_;
  std::vector<std::string> prefixes_;
  std::vector<File> files_;
};

std::string with_usable_markers(std::string_view output, IncludeStack includes) {
  std::string text;
  text.reserve(output.size());
  while (!output.empty()) {
    const std::string_view line = take_line(output);
    const std::size_t open = line.starts_with("#line ") ? line.find('"') : std::string_view::npos;
    if (open == std::string_view::npos) {
      text += without_byte_order_mark(line);
    } else {
      const std::string_view marked = line.substr(open + 1, line.rfind('"') - open - 1);
      text += fmt::format("{}\"{}\"", line.substr(0, open), includes.follow(marked, line.starts_with("#line 1 ")));
    }
    text += '\n';
  }
  return text;
}

/// An error is `FILE:LINE: error: Message`, or `fatal error`. Indented lines follow, of which the first is the source.
std::vector<Diagnostic> read_errors(std::string_view messages, const std::string& main_file, const std::string& name) {
  const std::string_view first_message = messages.substr(0, messages.find('\n'));
  std::vector<Diagnostic> errors;
  while (!messages.empty() && errors.size() < Reporter::kMaxErrors) {
    const std::string_view line = take_line(messages);
    const std::size_t place_end = std::min(line.find(": error: "), line.find(": fatal error: "));
    const std::size_t colon = line.substr(0, place_end).rfind(':');
    if (line.starts_with(' ') || place_end == std::string_view::npos || colon == std::string_view::npos) continue;

    Diagnostic& error = errors.emplace_back();
    error.position = {.file = std::string(line.substr(0, colon)), .column = 1};
    if (error.position.file == main_file) error.position.file = name;
    std::from_chars(&line[colon + 1], &line[place_end], error.position.line);
    constexpr std::string_view kLabel = "error: ";
    error.message = line.substr(line.find(kLabel, place_end) + kLabel.size());
    error.message[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(error.message[0])));
    if (constexpr std::string_view kIndent = "    ";
        messages.starts_with(kIndent) && !messages.starts_with("        from ")) {
      error.source_line = take_line(messages).substr(kIndent.size());
    }
  }
  if (errors.empty()) {
    errors.push_back(
        {.position = {.file = name}, .message = fmt::format("the preprocessor failed: {}", first_message)});
  }
  return errors;
}

}  // namespace

Preprocessed run_mcpp(std::vector<std::string> arguments, const std::string& name) {
  // All but -k are Soufflé's. That one keeps spaces, and with them the columns.
  arguments.insert(arguments.begin(), {"mcpp", "-e", "utf8", "-W0", "-k"});
  const Transcript transcript = transcribe(arguments);
  if (transcript.failed) return {.errors = read_errors(transcript.messages, canonical_name(arguments.back()), name)};
  return {.text = with_usable_markers(transcript.output, IncludeStack(name, arguments))};
}

}  // namespace warplog::frontend
