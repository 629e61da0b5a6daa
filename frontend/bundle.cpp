#include "frontend/bundle.hpp"

#include "frontend/compiler.hpp"

namespace warplog::frontend {

Bundle bundle_file(const std::filesystem::path& path, const CompileOptions& options) {
  Bundle bundle;
  Compiler compiler(options);
  compiler.copy_text_to(bundle.text);
  compiler.read_file(path);
  compiler.complete_program();
  for (const syntax::RelationDeclaration& relation : compiler.tree().scope.relations) {
    for (const syntax::Attribute& column : relation.columns)
      bundle.column_types[relation.name.text].push_back(column.type.text);
  }
  bundle.compilation = compiler.finish();
  return bundle;
}

}  // namespace warplog::frontend
