#include "frontend/parse/parse.hpp"

#include "frontend/parse/statement_reader.hpp"
#include "frontend/parse/token_window.hpp"
#include "frontend/parse/tree_builder.hpp"

namespace warplog::frontend {

void parse(Span text, SourceManager& sources, Reporter& reporter, syntax::Tree& tree) {
  TokenWindow tokens(text, sources, tree.preprocessor_directives);
  StatementReader reader(tokens, sources, reporter);
  TreeBuilder builder(tokens, reporter, tree);
  while (const Parser::StatementContext* statement = reader.next()) builder.add(*statement);
  builder.finish();
}

}  // namespace warplog::frontend
