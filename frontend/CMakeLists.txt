include(source/sources.cmake OPTIONAL)

warplog_library(frontend
  SOURCES
    compile.cpp
    constant.cpp
    diagnostic.cpp
    graph.cpp
    print.cpp
    reporter.cpp
    source_manager.cpp
    symbol_pool.cpp
    types.cpp
    wording.cpp
    parse/build_clauses.cpp
    parse/build_statements.cpp
    parse/literal.cpp
    parse/parse.cpp
    parse/statement_reader.cpp
    parse/token_window.cpp
    passes/bindings.cpp
    passes/check_safety.cpp
    passes/check_subsumptions.cpp
    passes/constant_pool.cpp
    passes/declare_fields.cpp
    passes/declare_functors.cpp
    passes/declare_relations.cpp
    passes/declare_types.cpp
    passes/expand_rules.cpp
    passes/flatten_clauses.cpp
    passes/infer_types.cpp
    passes/list_refusals.cpp
    passes/load_facts.cpp
    passes/name_wildcards.cpp
    passes/overloads.cpp
    passes/passes.cpp
    passes/resolve_atoms.cpp
    passes/resolve_directives.cpp
    passes/scope_aggregates.cpp
    passes/stratify.cpp
    passes/unify_records.cpp
    passes/unit.cpp
    ${SOURCE_FILES}
  HEADERS compile.hpp diagnostic.hpp print.hpp program.hpp wording.hpp
  PRIVATE warplog_grammar warplog_fmt ${SOURCE_LIBRARIES})
