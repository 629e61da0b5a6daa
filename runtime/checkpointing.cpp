// Writes stored format 2. opening.cpp reads it, and docs/changes.md lists its tables.
#include <string>

#include "runtime/checkpoint/table_file.hpp"
#include "runtime/session.hpp"

namespace warplog::runtime {
namespace {

std::vector<frontend::Column> numbers(std::initializer_list<const char*> names) {
  std::vector<frontend::Column> columns;
  for (const char* name : names) columns.push_back({name});
  return columns;
}

class CheckpointWriter {
 public:
  CheckpointWriter(Session& session, const std::filesystem::path& file)
      : session_(session), evaluator_(session.evaluator()), tables_(file) {}

  void run() {
    write_dictionary();
    const std::string source = session_.draft().source();
    tables_.write_texts({{"table", "program"}}, 1, [&](std::size_t) { return OptionalText(source); });
    for (RelationId id = 0; id < session_.program().relations.size(); ++id) {
      evaluator_.query([&](QueryContext& context) {
        write_facts(context, id);
        if (evaluator_.is_current() && !evaluator_.defers(id)) write_results(context, id);
      });
    }
    tables_.write_rows({{"table", "end"}, {"results", evaluator_.is_current() ? "yes" : "no"}}, {}, [](const auto&) {});
    tables_.publish();
  }

 private:
  void write_values(const TableProperties& properties, std::span<const frontend::Column> columns,
                    std::span<const Value> values) {
    tables_.write_rows(properties, columns,
                       [&](const RowChunks& sink) { sink(values, values.size() / columns.size()); });
  }

  void write_dictionary() {
    const SymbolTable& symbols = session_.symbols();
    tables_.write_texts({{"table", "symbols"}}, symbols.size(), [&](std::size_t number) {
      const auto symbol = static_cast<Value>(number);
      return symbols.contains(symbol) ? OptionalText(symbols.text(symbol)) : std::nullopt;
    });
    evaluator_.export_records();
    for (const std::size_t arity : session_.records().arities())
      write_values({{"table", "records"}, {"fields", std::to_string(arity)}},
                   std::vector(arity, frontend::Column{"field"}), session_.records().all(arity));
  }

  void write_rows(QueryContext& context, const char* table, RelationId id, RelationId rows) {
    const frontend::Relation& relation = session_.program().relations[id];
    tables_.write_rows({{"table", table}, {"relation", relation.name}}, relation.columns,
                       [&](const RowChunks& sink) { context.read_unsorted(rows, sink); });
  }

  void write_facts(QueryContext& context, RelationId id) {
    const RelationId given = context.schedule().schema.given(id);
    if (context.readable_rows(given) > 0) write_rows(context, "facts", id, given);
  }

  void write_results(QueryContext& context, RelationId id) {
    const planner::Schema& schema = context.schedule().schema;
    if (!schema.classes.contains(id)) return write_derived(context, "rows", id, id);
    write_derived(context, "links", id, schema.classes.at(id).links);
    write_derived(context, "labels", id, schema.classes.at(id).labels);
  }

  void write_derived(QueryContext& context, const char* table, RelationId id, RelationId stored) {
    Catalog& catalog = context.catalog();
    const std::string& name = session_.program().relations[id].name;
    const u64 rows = context.readable_rows(stored);
    const auto cost =
        std::chrono::duration_cast<std::chrono::nanoseconds>(catalog.cost_if_settled(stored).value_or(Seconds{}));
    std::vector<Value> ranges;
    for (const Range& range : catalog.has_storage(stored) ? catalog.peek(stored).ranges() : std::vector<Range>{})
      ranges.insert(ranges.end(), {range.low, range.high});
    write_values({{"table", "ranges"},
                  {"relation", name},
                  {"of", table},
                  {"rows", std::to_string(rows)},
                  {"nanoseconds", std::to_string(cost.count())}},
                 numbers({"least", "greatest"}), ranges);
    if (!catalog.has_storage(stored)) return;
    write_rows(context, table, id, stored);

    const DerivedRelation& derived = catalog.derived(stored);
    std::vector<Value> marks;
    for (const RoundMark& mark : derived.rounds())
      if (marks.empty() || marks.back() != static_cast<Value>(mark.end))
        marks.insert(marks.end(), {static_cast<Value>(mark.round), static_cast<Value>(mark.end)});
    write_values({{"table", "rounds"}, {"relation", name}}, numbers({"round", "end"}), marks);
    if (&derived.history() != &derived)
      write_rows(context, "history", id, context.scratch().adopt(stored, "all of", derived.history().rows_from(0)));
  }

  Session& session_;
  Evaluator& evaluator_;
  TableWriter tables_;
};

}  // namespace
}  // namespace warplog::runtime

void warplog::Database::checkpoint(const std::filesystem::path& file) {
  session_->call([&] {
    static_cast<void>(session_->draft());
    runtime::CheckpointWriter(*session_, file).run();
  });
}
