#include "frontend/source/preprocess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include "frontend/source/preprocessors.hpp"
#include "frontend/source_manager.hpp"
#include "support/byte_order_mark.hpp"

namespace warplog::frontend {
namespace {

namespace fs = std::filesystem;

bool is_word_byte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

std::string_view leading_word(std::string_view text) {
  return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_byte) - text.begin()));
}

/// How many bytes the string or comment at the start of `text` has, or zero if there is neither.
std::size_t opaque_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (!text.starts_with('"')) return 0;
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// A preprocessor reads files only. This one lies alone in a new folder, so that no `#include` finds a stranger's.
class ScratchCopy {
 public:
  /// Throws `std::system_error`.
  ScratchCopy(std::string_view text, const std::string& name) {
    std::string folder = (fs::temp_directory_path() / "warplog-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder);
    folder_ = folder;
    std::ofstream file(path(), std::ios::binary);
    file << "#line 1 " << std::quoted(name) << '\n' << text << std::flush;
    if (file) return;
    const int reason = errno;
    remove();
    throw std::system_error(reason, std::generic_category(), path().string());
  }
  ScratchCopy(const ScratchCopy&) = delete;
  ScratchCopy& operator=(const ScratchCopy&) = delete;
  ~ScratchCopy() { remove(); }

  [[nodiscard]] fs::path path() const { return folder_ / "program.dl"; }

 private:
  void remove() const {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  fs::path folder_;
};

/// The arguments that Soufflé gives its preprocessor, less the file.
std::vector<std::string> arguments_for(const CompileOptions& options) {
  std::vector<std::string> arguments{"-I", "."};
  for (const fs::path& directory : options.include_directories) {
    arguments.insert(arguments.end(), {"-I", directory.string()});
  }
  for (const std::string& macro : options.macros) arguments.push_back("-D" + macro);
  arguments.emplace_back("-DRAM_DOMAIN_SIZE=64");
  return arguments;
}

}  // namespace

bool needs_preprocessor(std::string_view text, const CompileOptions& options) {
  if (!options.preprocess) return false;
  if (!options.preprocessor.empty()) return true;
  if (text.find("\\\n") != std::string_view::npos || text.find("\\\r\n") != std::string_view::npos) return true;

  std::set<std::string_view> macros{"RAM_DOMAIN_SIZE"};
  for (const std::string& macro : options.macros) macros.insert(leading_word(macro));
  while (!text.empty()) {
    const std::string_view word = leading_word(text);
    // The preprocessor's own macros all begin with two underscores.
    if (text.front() == '#' || word.starts_with("__") || (!word.empty() && macros.contains(word))) return true;
    text.remove_prefix(std::max({word.size(), opaque_length(text), std::size_t{1}}));
  }
  return false;
}

Preprocessed preprocess(std::string_view text, const std::string& name, bool is_on_disk,
                        const CompileOptions& options) {
  try {
    std::vector<std::string> arguments = arguments_for(options);
    std::optional<ScratchCopy> copy;
    if (!is_on_disk || text.starts_with(kByteOrderMark)) {
      copy.emplace(without_byte_order_mark(text), name);
      const fs::path folder = fs::path(name).parent_path();
      if (is_on_disk && !folder.empty()) arguments.insert(arguments.begin(), {"-I", folder.string()});
    }
    const std::string file = copy ? copy->path().string() : name;
    arguments.push_back(file.starts_with('-') ? "./" + file : file);
    return options.preprocessor.empty() ? run_mcpp(std::move(arguments), name)
                                        : run_command(options.preprocessor, arguments, name);
  } catch (const std::system_error& error) {
    return {.errors = {
                {.position = {.file = name}, .message = fmt::format("cannot run the preprocessor: {}", error.what())}}};
  }
}

}  // namespace warplog::frontend
