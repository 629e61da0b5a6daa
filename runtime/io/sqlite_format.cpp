// Soufflé's layout: relation r is a view over table _r, whose symbols are numbers of rows of __SymbolTable.
#include "runtime/io/sqlite_format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <bit>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <unordered_map>

#include "runtime/io/bad_fact.hpp"
#include "runtime/numerals.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

using frontend::Kind;
using frontend::Relation;
using frontend::Value;
using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

struct SqliteError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string identifier(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(sqlite3_mprintf("\"%w\"", name.c_str()), sqlite3_free);
  if (!text) throw std::bad_alloc();
  return text.get();
}

/// Closing it rolls back what was not committed.
class Connection final : public Transaction {
 public:
  Connection(const std::filesystem::path& file, int flags) : name_(file) {
    sqlite3* handle = nullptr;
    // An absolute path cannot be mistaken for a URI or for ":memory:".
    const int result = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &handle, flags, nullptr);
    handle_.reset(handle);
    check(result);
  }

  void check(int result) const {
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE)
      throw SqliteError(sqlite3_errmsg(handle_.get()));
  }

  [[nodiscard]] Statement prepare(const std::string& sql) const {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  /// Whether the statement gave a row.
  [[nodiscard]] bool step(const Statement& statement) const {
    const int result = sqlite3_step(statement.get());
    check(result);
    return result == SQLITE_ROW;
  }

  void execute(const std::string& sql) const {
    check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  void commit() override {
    try {
      execute("COMMIT");
    } catch (const SqliteError& cause) {
      throw OutputError(fmt::format("cannot write {}: {}", name_, cause.what()));
    }
  }

 private:
  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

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
  const std::filesystem::path file = origin.directory / transfer.file;
  const auto arity = static_cast<int>(relation.columns.size());
  std::vector<frontend::Value> values;
  const auto hand_over = [&] {
    sink(values, values.size() / arity);
    values.clear();
  };
  std::uint64_t row = 1;
  int column = 0;
  try {
    const Connection database(file, SQLITE_OPEN_READONLY);
    const Statement layout = database.prepare("SELECT 1 FROM sqlite_master WHERE name = '_' || ?");
    database.check(sqlite3_bind_text(layout.get(), 1, transfer.name.c_str(), -1, SQLITE_STATIC));
    const bool is_souffles = database.step(layout);
    const Statement select = database.prepare("SELECT * FROM " + identifier(transfer.name));
    if (const int found = sqlite3_column_count(select.get()); found < arity) {
      throw SqliteError(fmt::format("expected {} columns, found {}", arity, found));
    }
    for (; database.step(select); ++row) {
      if (values.size() >= kValuesPerChunk) hand_over();
      for (column = 0; column < arity; ++column) {
        values.push_back(read_cell(select.get(), column, relation.columns[column].kind, is_souffles, dictionary));
      }
    }
  } catch (const BadFact& fault) {
    throw InputError(fmt::format("{}: error: row {}, column {} ({}) of {}: {}", file.native(), row, column + 1,
                                 relation.columns[column].name, relation.name, fault.what()));
  } catch (const SqliteError& cause) {
    throw unreadable(file.native(), relation, cause.what());
  }
  hand_over();
  return {};
}

void create_table(const Connection& database, const std::string& name, const Relation& relation) {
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

void fill_table(const Connection& database, const std::string& name, const Relation& relation, const RowSource& rows,
                const Dictionary& dictionary) {
  const Statement intern = database.prepare(
      "INSERT INTO __SymbolTable (symbol) VALUES (?) ON CONFLICT (symbol) DO UPDATE SET symbol = symbol RETURNING id");
  std::unordered_map<Value, Value> ids;
  const auto id_of = [&](Value symbol) {
    const auto [known, fresh] = ids.try_emplace(symbol);
    if (!fresh) return known->second;
    const std::string text(dictionary.text(symbol));
    database.check(sqlite3_bind_text64(intern.get(), 1, text.c_str(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
    if (database.step(intern)) known->second = sqlite3_column_int64(intern.get(), 0);
    database.check(sqlite3_reset(intern.get()));
    return known->second;
  };

  const Statement insert = database.prepare(fmt::format("INSERT INTO {} VALUES ({})", identifier("_" + name),
                                                        fmt::join(std::vector(relation.columns.size(), '?'), ", ")));
  const auto bind = [&](int place, Kind kind, Value value) {
    if (kind != Kind::Float)
      return sqlite3_bind_int64(insert.get(), place, kind == Kind::Symbol ? id_of(value) : value);
    // SQLite would turn a NaN into NULL.
    if (std::isnan(std::bit_cast<double>(value)))
      return sqlite3_bind_text(insert.get(), place, value < 0 ? "-nan" : "nan", -1, SQLITE_STATIC);
    return sqlite3_bind_double(insert.get(), place, std::bit_cast<double>(value));
  };
  rows([&](std::span<const Value> values, std::uint64_t /*count*/) {
    for (auto value = values.begin(); value != values.end();) {
      int place = 0;
      for (const frontend::Column& column : relation.columns) database.check(bind(++place, column.kind, *value++));
      database.check(sqlite3_step(insert.get()));
      database.check(sqlite3_reset(insert.get()));
    }
  });
}

void write_table(const Transfer& transfer, const Relation& relation, const RowSource& rows,
                 const Dictionary& dictionary, Destination& destination) {
  const std::filesystem::path file = (destination.directory / transfer.file).lexically_normal();
  try {
    std::unique_ptr<Transaction>& transaction = destination.transactions[file];
    if (!transaction) {
      auto opened = std::make_unique<Connection>(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
      opened->execute("BEGIN IMMEDIATE");
      transaction = std::move(opened);
    }
    const auto& database = static_cast<const Connection&>(*transaction);
    create_table(database, transfer.name, relation);
    fill_table(database, transfer.name, relation, rows, dictionary);
  } catch (const SqliteError& cause) {
    throw OutputError(fmt::format("cannot write {}: {}", file.native(), cause.what()));
  }
}

}  // namespace

const Format kSqlite{read_table, write_table};

}  // namespace warplog::runtime
