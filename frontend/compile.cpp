#include "frontend/compile.hpp"

#include <utility>

#include "frontend/compiler.hpp"

namespace warplog::frontend {
namespace {

Compilation compile(Compiler& compiler) {
  compiler.complete_program();
  return compiler.finish();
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
