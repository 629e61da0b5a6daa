#include "frontend/parse/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "frontend/parse/literal.hpp"
#include "frontend/parse/plain_facts.hpp"
#include "frontend/parse/statement_reader.hpp"
#include "frontend/parse/token_window.hpp"
#include "frontend/parse/tree_builder.hpp"
#include "frontend/source/files.hpp"
#include "frontend/wording.hpp"
#include "support/read_file.hpp"

namespace warplog::frontend {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxIncludeDepth = 256;

class ProgramReader {
 public:
  ProgramReader(const std::vector<fs::path>& include_directories, SourceManager& sources, Reporter& reporter,
                syntax::Tree& tree, std::string* whole)
      : include_directories_(&include_directories),
        sources_(&sources),
        reporter_(&reporter),
        tree_(&tree),
        whole_(whole),
        builder_(sources, reporter, tree) {}

  void read_program(Span text) {
    read(text, {});
    builder_.finish();
  }

 private:
  /// `includes` are the directives that lead to the text, from the outermost.
  void read(Span text, const std::vector<Span>& includes) {
    TokenWindow tokens(text, *sources_, *reporter_);
    StatementReader reader(tokens, *sources_, *reporter_);
    std::uint32_t copied = text.begin;
    while (!is_too_deep_) {
      const Span rest = tokens.unread();
      tokens.skip(read_plain_facts(sources_->text(rest), rest.begin, builder_.scope(), tree_->symbols, *reporter_));

      const Parser::StatementContext* statement = reader.next();
      if (statement == nullptr) return copy({copied, text.end});
      if (const antlr4::Token* path = statement->asInclude) {
        const Span whole{tokens.span(statement->start).begin, tokens.span(path).end};
        copy({std::exchange(copied, whole.end), whole.begin});
        include(read_string(tokens.text(path), tokens.span(path), *reporter_), whole, includes);
      } else if (statement->asOnce != nullptr) {
        const bool is_first_time = read_once_.insert(canonical_name(sources_->position(text).file)).second;
        if (!is_first_time && !includes.empty()) return copy({copied, tokens.span(statement->start).begin});
      } else {
        builder_.add(*statement, tokens, includes);
      }
    }
  }

  void copy(Span part) {
    if (whole_ == nullptr) return;
    const auto [file, line, column] = sources_->position(part);
    std::string name = canonical_name(file);
    std::ranges::replace(name, '\n', ' ');
    *whole_ += fmt::format("#line {} \"{}\"\n{:{}}{}\n", line, name, "", column - 1, sources_->text(part));
  }

  void include(const std::string& name, Span directive, std::vector<Span> includes) {
    if (includes.size() == kMaxIncludeDepth) {
      reporter_->error(directive, fmt::format("files are included more than {} deep", kMaxIncludeDepth),
                       {"a file that includes itself needs '.once' at its top"});
      is_too_deep_ = true;
      return;
    }
    const std::optional<fs::path> path = find(name, directive);
    if (!path) return;
    std::optional<std::string> bytes = read_file(*path);
    if (!bytes) {
      reporter_->error(directive,
                       fmt::format("cannot read '{}': {}", path->string(), std::generic_category().message(errno)));
    } else if (const std::optional<Span> text = sources_->add(path->string(), std::move(*bytes))) {
      includes.push_back(directive);
      read(*text, includes);
    } else {
      reporter_->error(directive, "with this file, the program is larger than 4 GiB");
    }
  }

  std::optional<fs::path> find(const std::string& name, Span directive) {
    std::vector<fs::path> folders{fs::path(sources_->position(directive).file).parent_path(), ""};
    folders.insert(folders.end(), include_directories_->begin(), include_directories_->end());
    std::vector<std::string> tried;
    for (const fs::path& folder : folders) {
      const fs::path path = folder / name;
      if (is_plain_file(path)) return path;
      if (std::ranges::count(tried, path.string()) == 0) tried.push_back(path.string());
    }
    reporter_->error(directive, "cannot find the file " + quote(name),
                     {"there is no " + either(tried) + "; -I names more folders to search"});
    return std::nullopt;
  }

  const std::vector<fs::path>* include_directories_;
  SourceManager* sources_;
  Reporter* reporter_;
  syntax::Tree* tree_;
  std::string* whole_;
  TreeBuilder builder_;
  std::set<std::string> read_once_;
  bool is_too_deep_ = false;  ///< Stops all reading: a file that includes itself twice would never be done.
};

}  // namespace

syntax::Tree parse(Span text, const std::vector<fs::path>& include_directories, SourceManager& sources,
                   Reporter& reporter, std::string* whole) {
  syntax::Tree tree;
  ProgramReader(include_directories, sources, reporter, tree, whole).read_program(text);
  return tree;
}

std::optional<syntax::Condition> parse_query(Span text, syntax::Tree& tree, SourceManager& sources,
                                             Reporter& reporter) {
  TokenWindow tokens(text, sources, reporter);
  StatementReader reader(tokens, sources, reporter);
  const Parser::QueryContext* query = reader.query();
  if (query == nullptr) return std::nullopt;
  return TreeBuilder(sources, reporter, tree).body_of(*query, tokens);
}

}  // namespace warplog::frontend
