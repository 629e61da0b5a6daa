#include "frontend/compile.hpp"

#include <utility>

#include "frontend/compiler.hpp"
#include "frontend/draft/write.hpp"

namespace warplog::frontend {
namespace {

Compilation compile(Compiler& compiler) {
  compiler.complete_program();
  std::vector<WrittenRule> rules;
  if (!compiler.has_failed()) rules = write_rules(compiler.tree(), compiler.unit().sources);
  Compilation compilation = compiler.finish();
  compilation.rules = std::move(rules);
  return compilation;
}

}  // namespace

Compilation compile_file(const std::filesystem::path& path, const CompileOptions& options) {
  Compiler compiler(options);
  compiler.read_file(path);
  return compile(compiler);
}

Compilation compile_text(std::string text, std::string name, const CompileOptions& options) {
  Compiler compiler(options);
  compiler.read({std::move(text), std::move(name)});
  return compile(compiler);
}

}  // namespace warplog::frontend
