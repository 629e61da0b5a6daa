// mcpp keeps its state in globals, recurses without a bound and traps on some arithmetic. So it runs in a child
// process, where whatever a program does to it is only an error.
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "frontend/reporter.hpp"
#include "frontend/source/capture.hpp"
#include "frontend/source/files.hpp"
#include "frontend/source/preprocessors.hpp"
#include "frontend/source_manager.hpp"

extern "C" {
#include <mcpp_lib.h>

#include "support/byte_order_mark.hpp"
}

namespace warplog::frontend {
namespace {

/// The child's exit status is lost where the host program ignores SIGCHLD, so it ends its messages with one of these.
constexpr std::string_view kSucceeded = "\n(succeeded)";
constexpr std::string_view kFailed = "\n(failed)";

// Set in the child alone. mcpp's callbacks take no context.
std::FILE* child_output = nullptr;
std::FILE* child_messages = nullptr;

std::FILE* stream_for(OUTDEST destination) { return destination == OUT ? child_output : child_messages; }

int put_byte(int byte, OUTDEST destination) { return std::fputc(byte, stream_for(destination)); }

int put_text(const char* piece, OUTDEST destination) { return std::fputs(piece, stream_for(destination)); }

int put_formatted(OUTDEST destination, const char* format, ...) {
  // mcpp passes the line of an `#error` as a format. Unlike its own formats, that lies on the heap.
  if (Dl_info image{}; destination != OUT && dladdr(format, &image) == 0) return put_text(format, destination);
  std::va_list values;
  va_start(values, format);
  const int size = std::vfprintf(stream_for(destination), format, values);
  va_end(values);
  return size;
}

[[noreturn]] void run_child(std::vector<char*>& argv, const Capture& output, const Capture& messages) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
  for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGSEGV}) std::signal(fault, SIG_DFL);

  child_output = fdopen(output.descriptor(), "w");
  child_messages = fdopen(messages.descriptor(), "w");
  if (child_output == nullptr || child_messages == nullptr) _exit(1);
  mcpp_set_out_func(put_byte, put_text, put_formatted);
  const bool succeeded = mcpp_lib_main(static_cast<int>(argv.size() - 1), argv.data()) == 0;
  if (std::fflush(child_output) == 0 && std::ferror(child_output) == 0) {
    std::fputs((succeeded ? kSucceeded : kFailed).data(), child_messages);
  }
  std::fflush(child_messages);
  _exit(0);
}

void run_apart(std::vector<std::string>& arguments, const Capture& output, const Capture& messages) {
  std::vector<char*> argv = argument_vector(arguments);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "no new process");
  if (child == 0) run_child(argv, output, messages);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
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
    if (error.message.starts_with("too long source line") || error.message.starts_with("too long logical line")) {
      error.message = "this line is longer than the 64 KiB that the built-in preprocessor reads";
      error.notes = {"break it up, move it to a file that '.include' names, or use --preprocessor cpp"};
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
  const Capture output;
  const Capture messages;
  run_apart(arguments, output, messages);

  const std::string said = messages.text();
  if (said.ends_with(kSucceeded)) return {.text = with_usable_markers(output.text(), IncludeStack(name, arguments))};
  if (said.ends_with(kFailed)) return {.errors = read_errors(said, canonical_name(arguments.back()), name)};
  return {.errors = {{.position = {.file = name},
                      .message = "the built-in preprocessor crashed on this program",
                      .notes = {"look for macros that are nested very deeply, or an overflow in an '#if'"}}}};
}

}  // namespace warplog::frontend
