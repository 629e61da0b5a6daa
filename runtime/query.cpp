#include "runtime/query.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "runtime/deadline.hpp"
#include "runtime/exchange/rows.hpp"
#include "runtime/exchange/values.hpp"

namespace warplog::runtime {

using frontend::Term;

/// A query that is one atom, each of whose terms is given or is the next column of the answer, needs no plan.
struct Lookup {
  RelationId relation = 0;
  planner::ColumnSet columns = 0;
  std::vector<Term> key;  ///< A variable's number is that of a parameter.
};

struct PreparedQuery {
  frontend::CompiledQuery compiled;
  std::vector<Column> parameters;
  std::vector<Column> columns;
  std::optional<Lookup> lookup;
  SymbolCollector::Hold constants;
  std::string text;
  std::vector<std::string> parameter_names;
  u64 reversions = 0;                                        ///< The session's, when it was compiled.
  mutable std::shared_ptr<const PreparedQuery> replacement;  ///< Compiled after a later one.
};

namespace {

std::optional<Lookup> as_lookup(const frontend::CompiledQuery& query, const frontend::Program& program) {
  if (query.rules.size() != 1) return std::nullopt;
  const frontend::Rule& rule = query.rules.front();
  const std::vector<frontend::Atom>& atoms = rule.body.atoms;
  if (atoms.size() != (query.parameters.empty() ? 1 : 2) || rule.body != frontend::Body{.atoms = atoms})
    return std::nullopt;
  const std::vector<Term> parameters = query.parameters.empty() ? std::vector<Term>{} : atoms.front().terms;

  Lookup lookup{atoms.back().relation};
  std::vector<Term> answer;
  for (std::size_t column = 0; column < atoms.back().terms.size(); ++column) {
    const Term& term = atoms.back().terms[column];
    const auto parameter = static_cast<frontend::VariableId>(std::ranges::find(parameters, term) - parameters.begin());
    if (!term.is_constant() && parameter == parameters.size()) {
      answer.push_back(term);
      continue;
    }
    lookup.columns |= planner::column_bit(column);
    lookup.key.push_back(term.is_constant() ? term : Term::of_variable(parameter));
  }
  // An equivalence relation stores classes, so it has no pairs to look up.
  if (answer != rule.head.terms || program.relations[lookup.relation].is_equivalence) return std::nullopt;
  return lookup;
}

/// The size of a cross product of whole relations is the product of their sizes, so no row need be listed.
std::optional<u64> size_as_product(const frontend::CompiledQuery& query, QueryContext& context) {
  if (query.rules.size() != 1 || !query.parameters.empty()) return std::nullopt;
  const frontend::Rule& rule = query.rules.front();
  std::vector<Term> terms;
  for (const frontend::Atom& atom : rule.body.atoms) terms.insert(terms.end(), atom.terms.begin(), atom.terms.end());
  if (terms != rule.head.terms || rule.body != frontend::Body{.atoms = rule.body.atoms}) return std::nullopt;
  u64 size = 1;
  for (const frontend::Atom& atom : rule.body.atoms)
    if (__builtin_mul_overflow(size, context.size(atom.relation), &size)) return std::nullopt;
  return size;
}

std::vector<OrderKey> find_keys(std::span<const std::string> order_by, std::span<const Column> columns) {
  std::vector<std::string_view> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  std::vector<OrderKey> keys;
  for (const std::string_view key : order_by) {
    const bool descends = key.starts_with('-');
    const std::string_view name = key.substr(descends ? 1 : 0);
    const auto column = static_cast<u32>(std::ranges::find(names, name) - names.begin());
    if (column == names.size())
      throw NameError(fmt::format("there is no column '{}' to order by; the query has {}", name,
                                  names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
    if (std::ranges::count(keys, column, &OrderKey::column) == 0) keys.push_back({column, descends});
  }
  return keys;
}

Fetched answer(QueryContext& context, const PreparedQuery& query, std::span<const frontend::Value> arguments,
               std::optional<u64> limit, Order order) {
  if (const std::optional<Lookup>& lookup = query.lookup; lookup && !context.is_pending(lookup->relation)) {
    if (lookup->key.empty()) return context.fetch(lookup->relation, limit, order);
    std::vector<frontend::Value> key;
    for (const Term& term : lookup->key) key.push_back(term.is_constant() ? term.value : arguments[term.variable()]);
    if (std::optional<Fetched> found = context.look_up(lookup->relation, lookup->columns, key))
      return std::move(*found);
  }
  const u64 size = limit && order.empty() ? size_as_product(query.compiled, context).value_or(0) : 0;
  if (!limit || size <= std::max(*limit, kMostRowsToCut))
    return context.fetch(context.answer(query.compiled, arguments), limit, order);
  Fetched some = context.fetch(context.answer(query.compiled, arguments, {.enough = limit}), limit);
  some.total = size;
  return some;
}

/// A rollback may have taken back the declarations that the query was compiled against.
const PreparedQuery& up_to_date(const PreparedQuery& query, Session& session) {
  if (query.reversions == session.reversions()) return query;
  if (!query.replacement || query.replacement->reversions != session.reversions())
    query.replacement = prepare_query(session, query.text, query.parameter_names);
  if (query.replacement->columns != query.columns || query.replacement->parameters != query.parameters)
    throw UsageError("the query was prepared for declarations that have been rolled back; prepare it again");
  return *query.replacement;
}

}  // namespace

std::shared_ptr<const PreparedQuery> prepare_query(Session& session, const std::string& text,
                                                   const std::vector<std::string>& parameters) {
  auto query = std::make_shared<PreparedQuery>(PreparedQuery{session.draft().query({text, "<query>"}, parameters)});
  refuse_errors(query->compiled.diagnostics);
  query->parameters = describe(query->compiled.parameters, session.dictionary());
  query->columns = describe(query->compiled.columns, session.dictionary());
  query->lookup = as_lookup(query->compiled, session.program());
  query->constants = session.hold_constants();
  query->text = text;
  query->parameter_names = parameters;
  query->reversions = session.reversions();
  return query;
}

}  // namespace warplog::runtime

namespace warplog {

const std::vector<Column>& Query::columns() const { return prepared_->columns; }
const std::vector<Column>& Query::parameters() const { return prepared_->parameters; }

Rows Query::run(const Row& arguments, const QueryOptions& options) const {
  return session_->call([&] {
    const runtime::PreparedQuery& query = runtime::up_to_date(*prepared_, *session_);
    const std::vector<runtime::OrderKey> order = runtime::find_keys(options.order_by, query.columns);
    runtime::Evaluator& evaluator = session_->current_evaluator();
    session_->bind_functors(frontend::called_functors(query.compiled.rules));
    runtime::Dictionary dictionary = session_->open_dictionary();
    std::vector<frontend::Value> values;
    try {
      runtime::encode(arguments, query.compiled.parameters, dictionary, values);
    } catch (const InputError& cause) {
      throw InputError(std::string("the query's parameters: ") + cause.what());
    }
    runtime::Fetched fetched;
    runtime::with_deadline(options.stop, options.timeout, [&](const std::stop_token& stop) {
      evaluator.query([&](auto& context) { fetched = runtime::answer(context, query, values, options.limit, order); },
                      stop);
    });
    return runtime::make_rows(std::move(fetched), query.compiled.columns, dictionary, options.limit, order);
  });
}

}  // namespace warplog
