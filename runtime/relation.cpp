#include "warplog/relation.hpp"

#include <algorithm>

#include "runtime/exchange/rows.hpp"
#include "runtime/exchange/tensors.hpp"
#include "runtime/exchange/values.hpp"
#include "runtime/session.hpp"

namespace warplog {
namespace {

using runtime::QueryContext;
using runtime::RelationId;
using runtime::Session;

/// Whether its rows are just its given facts.
bool is_plain(const frontend::Program& program, RelationId id) {
  const frontend::Relation& relation = program.relations[id];
  return !relation.is_equivalence && relation.choice_domains.empty() &&
         std::ranges::none_of(program.rules, [&](const frontend::Rule& rule) { return rule.head.relation == id; });
}

/// Calls `read` with the query's context and with where the relation's rows are.
template <class Read>
auto read_rows(Session& session, RelationId id, const Read& read) {
  const bool reads_facts = !session.evaluator().is_current() && is_plain(session.program(), id);
  decltype(read(std::declval<QueryContext&>(), id)) result{};
  (reads_facts ? session.evaluator() : session.current_evaluator()).query([&](QueryContext& context) {
    result = read(context, reads_facts ? context.given_facts(id) : context.rows_of(id));
  });
  return result;
}

Tensor snapshot(Session& session, const std::string& name, std::span<const Column> columns, std::size_t first) {
  return session.call([&] {
    const DataType type = runtime::require_data_type(columns);
    return read_rows(session, session.find_readable(name), [&](QueryContext& context, RelationId rows) {
      const auto memory =
          context.snapshot(rows, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(columns.size()));
      return Tensor{session.view_of_stored(memory.get(), type, context.catalog().rows(rows), columns.size()), memory};
    });
  });
}

Rows changed_rows(Session& session, const std::string& name, runtime::Change change) {
  return session.call([&] {
    const RelationId id = session.find_readable(name);
    runtime::Evaluator& evaluator = session.current_evaluator();
    if (evaluator.defers(id)) throw UsageError(name + " is on demand, so no run knows how it changed");
    runtime::Fetched fetched;
    evaluator.query([&](QueryContext& context) {
      fetched = context.fetch(list_changes(context, *evaluator.changes(), id, change));
    });
    return runtime::make_rows(std::move(fetched), session.program().relations[id].columns, session.dictionary());
  });
}

}  // namespace

bool Relation::is_on_demand() const {
  return session_->call([&] { return session_->evaluator_so_far().defers(session_->find(name_)); });
}

void Relation::derive(const std::stop_token& stop) const {
  session_->call([&] {
    const RelationId id = session_->find(name_);
    if (!session_->evaluator_so_far().defers(id) || is_plain(session_->program(), id)) return;
    session_->current_evaluator().query([&](QueryContext& context) { context.derive_whole(id); }, stop);
  });
}

std::uint64_t Relation::size() const {
  return session_->call([&] {
    const RelationId id = session_->find_readable(name_);
    if (session_->evaluator().is_current()) return session_->evaluator().size(id);
    return read_rows(*session_, id,
                     [](QueryContext& context, RelationId rows) { return context.catalog().rows(rows); });
  });
}

bool Relation::contains(const Row& row) const {
  return session_->call([&] {
    const RelationId id = session_->find_readable(name_);
    const frontend::Relation& relation = session_->program().relations[id];
    runtime::Dictionary dictionary = session_->open_dictionary();
    std::vector<frontend::Value> key;
    try {
      runtime::encode(row, relation.columns, dictionary, key);
    } catch (const InputError&) {
      return false;
    }
    if (!relation.is_equivalence && (!session_->evaluator().defers(id) || is_plain(session_->program(), id)))
      return read_rows(*session_, id,
                       [&](QueryContext& context, RelationId rows) { return context.has_row(rows, key); });
    bool has_row = false;
    session_->current_evaluator().query([&](QueryContext& context) { has_row = context.has_row(id, key); });
    return has_row;
  });
}

Rows Relation::rows(std::optional<std::uint64_t> limit) const {
  return session_->call([&] {
    const RelationId id = session_->find_readable(name_);
    return runtime::make_rows(
        read_rows(*session_, id, [&](QueryContext& context, RelationId rows) { return context.fetch(rows, limit); }),
        session_->program().relations[id].columns, session_->dictionary(), limit);
  });
}

Rows Relation::added() const { return changed_rows(*session_, name_, runtime::Change::Added); }
Rows Relation::removed() const { return changed_rows(*session_, name_, runtime::Change::Removed); }

Tensor Relation::tensor() const { return snapshot(*session_, name_, columns_, 0); }

Tensor Relation::tensor(std::size_t column) const {
  return snapshot(*session_, name_, {&columns_.at(column), 1}, column);
}

}  // namespace warplog
