// Opens a stored database: a checkpoint, or a folder of format 1.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "runtime/checkpoint/table_file.hpp"
#include "runtime/directives.hpp"
#include "runtime/evaluation/restoration.hpp"
#include "runtime/session.hpp"

namespace warplog::runtime {
namespace {

class CheckpointReader {
 public:
  explicit CheckpointReader(const std::filesystem::path& file) : name_(file.string()), tables_(file) {}

  Database open(const Options& options) {
    Session::Values values = read_dictionary();
    require("program");
    frontend::Text source{"", name_};
    tables_.read_texts([&](OptionalText text) { source.text += text.value_or(""); });
    const std::shared_ptr<Session> session = Session::make(std::move(source), options, std::move(values));
    session->call([&] { read_relations(*session); });
    return Session::as_database(session);
  }

 private:
  void advance() { table_ = tables_.next(); }
  [[nodiscard]] bool is(std::string_view table) { return table_["table"] == table; }

  void require(std::string_view table) {
    if (!is(table)) tables_.refuse(fmt::format("its table of {} is missing", table));
  }

  u64 number(const std::string& key) {
    const std::string& text = table_[key];
    u64 value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{})
      tables_.refuse(fmt::format("a table lacks its {}", key));
    return value;
  }

  std::vector<Value> read_values(std::size_t arity) {
    std::vector<Value> all;
    tables_.read_rows(arity, [&](auto values, u64) { all.insert(all.end(), values.begin(), values.end()); });
    return all;
  }

  Session::Values read_dictionary() {
    Session::Values values;
    advance();
    require("symbols");
    tables_.read_texts([&](OptionalText text) {
      text ? static_cast<void>(values.symbols.intern(*text)) : values.symbols.skip_number();
    });
    for (advance(); is("records"); advance()) {
      const u64 arity = number("fields");
      const std::vector<Value> fields = read_values(arity);
      if (!fields.empty()) std::ranges::copy(fields, values.records.extend(arity, fields.size() / arity).begin());
    }
    return values;
  }

  void read_relations(Session& session) {
    Evaluator& evaluator = session.evaluator();
    std::map<std::string, RelationId> ids;
    for (const frontend::Relation& relation : session.program().relations) ids.emplace(relation.name, ids.size());
    evaluator.restore([&](Restoration& restoration) {
      for (advance(); !is("end");) {
        const auto id = ids.find(table_["relation"]);
        if (id == ids.end()) tables_.refuse("a table names no relation of its program");
        const std::size_t arity = session.program().relations[id->second].columns.size();
        if (!is("facts")) {
          read_derived(restoration, id->second, arity);
          continue;
        }
        evaluator.give(id->second, filler(arity));
        advance();
      }
      read_values(0);
      tables_.require_end();
      return table_["results"] == "yes";
    });
  }

  Evaluator::Filler filler(std::size_t arity) {
    return [this, arity](FactList& list) {
      tables_.read_rows(arity, [&](auto values, u64 count) { list.append(values, count); });
    };
  }

  void read_derived(Restoration& restoration, RelationId id, std::size_t arity) {
    require("ranges");
    const std::string part = table_["of"];
    const u64 rows = number("rows");
    const std::chrono::nanoseconds cost(number("nanoseconds"));
    const std::vector<Value> bounds = read_values(2);
    std::vector<Range> ranges;
    for (std::size_t at = 0; at < bounds.size(); at += 2) ranges.push_back({bounds[at], bounds[at + 1]});
    const RelationId stored = restoration.begin(id, part == "links", cost);
    advance();
    if (!is(part)) return;
    if (ranges.size() != arity || rows * arity > tables_.file_bytes()) tables_.refuse("a relation has the wrong size");

    restoration.create(stored, std::move(ranges), rows);
    u64 read = 0;
    tables_.read_rows(arity, [&](auto values, u64 count) {
      if ((read += count) > rows) tables_.refuse("a relation has too many rows");
      restoration.append(stored, values, count);
    });
    advance();
    require("rounds");
    const std::vector<Value> marks = read_values(2);
    for (std::size_t at = 0; at < marks.size(); at += 2)
      restoration.note_round(stored, {static_cast<u64>(marks[at]), static_cast<u64>(marks[at + 1])});
    advance();
    if (!is("history")) return;
    restoration.set_history(stored, filler(arity));
    advance();
  }

  std::string name_;
  TableReader tables_;
  TableProperties table_;
};

Database open_folder(const std::filesystem::path& folder, const Options& options) {
  if (!is_saved_directory(folder)) throw InputError(folder.string() + " is not a folder that warplog has saved");
  Database database = Database::from_file(folder / "program.dl", options);
  database.load_inputs(folder);
  try {
    static_cast<void>(database.run());
  } catch (const ProgramError&) {
    // Its functors can only be supplied once it is open. The next run says what is missing.
  }
  return database;
}

}  // namespace
}  // namespace warplog::runtime

warplog::Database warplog::Database::open(const std::filesystem::path& path, const Options& options) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) return runtime::open_folder(path, options);
  if (options.outputs_only) throw UsageError("a checkpoint cannot be opened with outputs_only");
  return runtime::CheckpointReader(path).open(options);
}
