// Soufflé's layout: relation r is a view over table _r, whose symbols are numbers of rows of __SymbolTable.
#include "runtime/io/sqlite_format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <unordered_map>

#include "runtime/io/bad_fact.hpp"
#include "runtime/io/sqlite_connection.hpp"
#include "runtime/numerals.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Relation;
using frontend::Value;
using Access = SqliteConnection::Access;

std::string identifier(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(sqlite3_mprintf("\"%w\"", name.c_str()), sqlite3_free);
  if (!text) throw std::bad_alloc();
  return text.get();
}

std::string database_name(const Transfer& transfer, const std::filesystem::path& directory) {
  // As in Soufflé, a URI is not relative to the directory of facts or of outputs.
  return transfer.is_uri() ? transfer.file : directory / transfer.file;
}

/// A table, a view or an index.
struct SchemaEntry {
  std::string type;
  std::string name;
  bool is_souffles = false;  ///< Whether it is a part of that layout, rather than the user's own.
};

/// What a database holds under the two names of a relation. SQLite ignores their case.
struct Layout {
  std::optional<SchemaEntry> view;
  std::optional<SchemaEntry> table;
};

Layout find_layout(SqliteConnection& database, const std::string& name) {
  const auto find = [&](const std::string& wanted, const std::string& is_souffles) -> std::optional<SchemaEntry> {
    sqlite3_stmt* const row = database.prepare(
        fmt::format(
            "SELECT type, name, {} FROM sqlite_master AS entry WHERE type != 'trigger' AND name = ?1 COLLATE NOCASE",
            is_souffles),
        {wanted});
    if (!database.step(row)) return std::nullopt;
    const auto text = [&](int column) { return reinterpret_cast<const char*>(sqlite3_column_text(row, column)); };
    return SchemaEntry{text(0), text(1), sqlite3_column_int(row, 2) != 0};
  };
  // The table's columns bear their numbers, and the view reads it.
  Layout layout{.view = find(name, R"(type = 'view' AND instr(lower(replace(replace(sql, '"', ''), '''', '')),
                                                   lower(replace(replace('FROM _' || ?1, '"', ''), '''', ''))))"),
                .table = find("_" + name, R"(CASE type WHEN 'table' THEN
          EXISTS (SELECT 1 FROM sqlite_master WHERE name = '__SymbolTable') AND
          NOT EXISTS (SELECT 1 FROM pragma_table_info(entry.name) WHERE name != CAST(cid AS TEXT)) END)")};
  if (layout.view && !(layout.table && layout.table->is_souffles)) layout.view->is_souffles = false;
  database.finish_statements();
  return layout;
}

Value read_cell(sqlite3_stmt* row, int column, Kind kind, bool is_souffles, Dictionary& dictionary) {
  const int stored_as = sqlite3_column_type(row, column);
  if (stored_as == SQLITE_NULL) throw BadFact("found NULL");
  if (stored_as == SQLITE_FLOAT && kind == Kind::Float) return std::bit_cast<Value>(sqlite3_column_double(row, column));
  // Soufflé stores the bits of a float or of a large unsigned as an integer.
  if (stored_as == SQLITE_INTEGER && kind != Kind::Symbol && is_souffles) return sqlite3_column_int64(row, column);

  const auto* const bytes = reinterpret_cast<const char*>(sqlite3_column_text(row, column));
  const std::string_view text(bytes, sqlite3_column_bytes(row, column));
  if (kind == Kind::Symbol) return dictionary.intern(text);
  Value value = 0;
  if (const std::errc error = parse_numeral(text, kind, value); error != std::errc{})
    throw BadFact::numeral(kind, text, error);
  return value;
}

Warnings read_table(const Transfer& transfer, const Relation& relation, const Origin& origin, Dictionary& dictionary,
                    const RowSink& sink) {
  constexpr std::size_t kValuesPerChunk = 1 << 16;
  const std::string name = database_name(transfer, origin.directory);
  const auto arity = static_cast<int>(relation.columns.size());
  std::optional<SchemaEntry> source;
  std::uint64_t row = 1;
  int column = 0;
  try {
    SqliteConnection database(name, transfer.is_uri(), Access::Read, {});
    database.begin();
    sqlite3_stmt* select = nullptr;
    database.run([&] {
      source = find_layout(database, transfer.name).view;
      select = database.prepare("SELECT * FROM " + identifier(transfer.name));
      if (const int found = sqlite3_column_count(select); found < arity)
        throw SqliteError(fmt::format("expected {} columns, found {}", arity, found));
    });
    const bool is_souffles = source && source->is_souffles;
    std::vector<Value> values;
    do {
      values.clear();
      database.run([&] {
        for (; values.size() < kValuesPerChunk && database.step(select); ++row) {
          for (column = 0; column < arity; ++column)
            values.push_back(read_cell(select, column, relation.columns[column].kind, is_souffles, dictionary));
        }
      });
      sink(values, values.size() / arity);
    } while (values.size() >= kValuesPerChunk);
  } catch (const BadFact& fault) {
    throw InputError(fmt::format("{}: error: row {}, column {} ({}) of {}: {}", name, row, column + 1,
                                 relation.columns[column].name, relation.name, fault.what()));
  } catch (const SqliteError& cause) {
    throw unreadable(name, relation, cause.what());
  }
  if (!source || !source->is_souffles || source->name == transfer.name) return {};
  return {fmt::format("{}: warning: {} gets the rows of the relation {}, as SQLite ignores the case of names", name,
                      transfer.name, source->name)};
}

/// Only an earlier output of the same relation may be replaced.
void check_replaceable(const std::optional<SchemaEntry>& entry, const std::string& name, const Relation& relation) {
  if (!entry || (entry->is_souffles && entry->name == name)) return;
  throw SqliteError(fmt::format(
      "{} would replace the {} {}, {}; give the output another name with name=\"...\"", relation.name, entry->type,
      entry->name,
      entry->name == name ? "which is not an earlier output of it" : "as SQLite ignores the case of names"));
}

void create_table(SqliteConnection& database, const std::string& name, const Relation& relation) {
  const Layout earlier = find_layout(database, name);
  check_replaceable(earlier.view, name, relation);
  check_replaceable(earlier.table, "_" + name, relation);

  std::vector<std::string> stored;
  std::vector<std::string> shown;
  for (const frontend::Column& column : relation.columns) {
    const std::string cell = identifier(std::to_string(stored.size()));
    stored.push_back(cell + (column.kind == Kind::Float ? " REAL" : " INTEGER"));
    shown.push_back(fmt::format(
        "{} AS {}",
        column.kind == Kind::Symbol ? fmt::format("(SELECT symbol FROM __SymbolTable WHERE id = {})", cell) : cell,
        identifier(column.name)));
  }
  database.execute(
      fmt::format("CREATE TABLE IF NOT EXISTS __SymbolTable (id INTEGER PRIMARY KEY, symbol TEXT UNIQUE);"
                  "DROP VIEW IF EXISTS {0}; DROP TABLE IF EXISTS {1}; CREATE TABLE {1} ({2}); CREATE VIEW {0} AS "
                  "SELECT {3} FROM {1};",
                  identifier(name), identifier("_" + name), fmt::join(stored, ", "), fmt::join(shown, ", ")));
}

void fill_table(SqliteConnection& database, const std::string& name, const Relation& relation, const RowSource& rows,
                const Dictionary& dictionary) {
  sqlite3_stmt* intern = nullptr;
  sqlite3_stmt* insert = nullptr;
  database.run([&] {
    intern = database.prepare(
        "INSERT INTO __SymbolTable (symbol) VALUES (?) ON CONFLICT (symbol) DO UPDATE SET symbol = symbol RETURNING "
        "id");
    insert = database.prepare(fmt::format("INSERT INTO {} VALUES ({})", identifier("_" + name),
                                          fmt::join(std::vector(relation.columns.size(), '?'), ", ")));
  });
  std::unordered_map<Value, Value> ids;
  const auto id_of = [&](Value symbol) {
    const auto [known, fresh] = ids.try_emplace(symbol);
    if (!fresh) return known->second;
    const std::string text(dictionary.text(symbol));
    database.check(sqlite3_bind_text64(intern, 1, text.c_str(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
    if (database.step(intern)) known->second = sqlite3_column_int64(intern, 0);
    database.check(sqlite3_reset(intern));
    return known->second;
  };

  const auto bind = [&](int place, Kind kind, Value value) {
    if (kind != Kind::Float) return sqlite3_bind_int64(insert, place, kind == Kind::Symbol ? id_of(value) : value);
    // SQLite would turn a NaN into NULL.
    if (std::isnan(std::bit_cast<double>(value)))
      return sqlite3_bind_text(insert, place, value < 0 ? "-nan" : "nan", -1, SQLITE_STATIC);
    return sqlite3_bind_double(insert, place, std::bit_cast<double>(value));
  };
  const auto insert_all = [&](std::span<const Value> values) {
    for (auto value = values.begin(); value != values.end();) {
      int place = 0;
      for (const frontend::Column& column : relation.columns) database.check(bind(++place, column.kind, *value++));
      database.check(sqlite3_step(insert));
      database.check(sqlite3_reset(insert));
    }
  };
  // Signal handling and other databases wait for the running task, so each task is kept short.
  const std::size_t per_task = relation.columns.size() << 14;
  rows([&](std::span<const Value> values, std::uint64_t /*count*/) {
    for (std::size_t first = 0; first < values.size(); first += per_task)
      database.run([&] { insert_all(values.subspan(first, std::min(per_task, values.size() - first))); });
  });
}

/// All outputs to one file share a transaction, however they name it.
SqliteConnection& transaction_for(const Transfer& transfer, Destination& destination) {
  const auto under_way = [&](const std::filesystem::path& wanted) -> SqliteConnection* {
    for (const auto& [file, transaction] : destination.transactions) {
      if (std::error_code ignored; std::filesystem::equivalent(file, wanted, ignored))
        return static_cast<SqliteConnection*>(transaction.get());
    }
    return nullptr;
  };
  const std::string name = database_name(transfer, destination.directory);
  if (SqliteConnection* const known = under_way(name)) return *known;
  // Only SQLite can tell which file a URI names.
  auto opened = std::make_unique<SqliteConnection>(name, transfer.is_uri(), Access::Write, destination.stop);
  if (SqliteConnection* const known = under_way(opened->file())) return *known;
  SqliteConnection& database = *opened;
  database.begin();
  destination.transactions[database.file()] = std::move(opened);
  return database;
}

void write_table(const Transfer& transfer, const Relation& relation, const RowSource& rows,
                 const Dictionary& dictionary, Destination& destination) {
  try {
    SqliteConnection& database = transaction_for(transfer, destination);
    database.run([&] { create_table(database, transfer.name, relation); });
    fill_table(database, transfer.name, relation, rows, dictionary);
  } catch (const SqliteError& cause) {
    throw OutputError(fmt::format("cannot write {}: {}", database_name(transfer, destination.directory), cause.what()));
  }
}

}  // namespace

const Format kSqlite{read_table, write_table};

}  // namespace warplog::runtime
