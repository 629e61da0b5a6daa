#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "runtime/io/format.hpp"
#include "runtime/io/isolated_thread.hpp"
#include "runtime/io/pending_change.hpp"

namespace warplog::runtime {

struct SqliteError : std::runtime_error {
  explicit SqliteError(const std::string& message, int code = SQLITE_ERROR) : std::runtime_error(message), code(code) {}

  int code;
};

/// A database, and one transaction on it. Closing it rolls back what was not committed. Failures throw SqliteError.
class SqliteConnection final : public Transaction {
 public:
  enum class Access : std::uint8_t { Read, Write };

  /// `name` is a path or, if `is_uri`, one of SQLite's URIs. `stop` ends any wait for a lock.
  SqliteConnection(std::string name, bool is_uri, Access access, std::stop_token stop);
  ~SqliteConnection() override;

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  void begin();
  void prepare_commit() override;
  void commit() override;

  /// Runs a task on the thread that has the database's descriptors.
  void run(const std::function<void()>& task);

  // Only such a task may call these, or SQLite.

  void check(int result) const;
  /// The statement lasts until the next call of `finish_statements`.
  [[nodiscard]] sqlite3_stmt* prepare(const std::string& sql, std::initializer_list<std::string> parameters = {});
  void finish_statements();
  /// Whether the statement gave a row.
  [[nodiscard]] bool step(sqlite3_stmt* statement) const;
  void execute(const std::string& sql) const;

 private:
  void open(bool is_uri);
  void close();
  void run_when_unlocked(const std::function<void()>& task);
  void finish_writing(const std::function<void()>& task);

  std::string name_;
  Access access_;
  std::stop_token stop_;
  std::shared_ptr<IsolatedThread> thread_;
  std::filesystem::path file_;
  bool is_new_ = false;
  sqlite3* handle_ = nullptr;
  std::vector<sqlite3_stmt*> statements_;
  PendingChange change_{[this] { close(); }};
};

}  // namespace warplog::runtime
