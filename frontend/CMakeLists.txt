warplog_library(frontend
  SOURCES bundle.cpp called_functors.cpp compile.cpp compiler.cpp constant.cpp diagnostic.cpp graph.cpp print.cpp
          reporter.cpp source_manager.cpp statements.cpp symbol_pool.cpp types.cpp wording.cpp
          draft/draft.cpp draft/query.cpp draft/rules.cpp draft/write_rules.cpp draft/write_statements.cpp
          parse/build_clauses.cpp parse/build_statements.cpp parse/dialect_hints.cpp parse/literal.cpp
          parse/parse.cpp parse/plain_facts.cpp parse/statement_reader.cpp parse/token_window.cpp
          passes/bindings.cpp passes/check_iterations.cpp passes/check_safety.cpp passes/check_subsumptions.cpp
          passes/constant_pool.cpp
          passes/declare_fields.cpp passes/declare_functors.cpp passes/declare_relations.cpp passes/declare_types.cpp
          passes/dependencies.cpp passes/drop_repeated_atoms.cpp
          passes/expand_rules.cpp passes/flatten_clauses.cpp passes/infer_types.cpp passes/lower_lattices.cpp
          passes/load_facts.cpp passes/name_wildcards.cpp passes/number_symbols.cpp passes/overloads.cpp
          passes/passes.cpp passes/resolve_atoms.cpp passes/resolve_directives.cpp passes/scope_aggregates.cpp
          passes/stratify.cpp passes/type_errors.cpp passes/unify_records.cpp passes/unit.cpp
          rewrite/check_components.cpp rewrite/check_inlining.cpp rewrite/check_plans.cpp rewrite/check_usage.cpp
          rewrite/component_table.cpp rewrite/declare_heads.cpp rewrite/infer_columns.cpp rewrite/infer_declarations.cpp
          rewrite/inline_relations.cpp rewrite/instantiate_components.cpp rewrite/marks.cpp
          rewrite/surviving_clauses.cpp rewrite/unfold.cpp
          source/files.cpp source/original_lines.cpp source/preprocess.cpp source/run_command.cpp source/run_mcpp.cpp
  HEADERS bundle.hpp called_functors.hpp compile.hpp diagnostic.hpp draft.hpp graph.hpp print.hpp program.hpp wording.hpp
  PUBLIC warplog_operators warplog_support
  PRIVATE warplog_grammar warplog_fmt mcpp::mcpp ${CMAKE_DL_LIBS})
