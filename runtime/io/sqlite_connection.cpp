#include "runtime/io/sqlite_connection.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kLongestWait{10};
constexpr std::chrono::milliseconds kPause{5};

/// SQLite's connections to one file share descriptors, so all of ours need one table. It lasts while any is open.
struct SharedThread {
  std::mutex mutex;
  std::weak_ptr<IsolatedThread> thread;
  bool is_left_behind = false;  ///< By a fork, which also copied SQLite's record of locks that nobody will release.
};
constinit SharedThread shared;

[[maybe_unused]] const int kForkHandlers = pthread_atfork([] { shared.mutex.lock(); }, [] { shared.mutex.unlock(); },
                                                          [] {
                                                            shared.is_left_behind = !shared.thread.expired();
                                                            shared.mutex.unlock();
                                                          });

std::shared_ptr<IsolatedThread> sqlite_thread() {
  const std::scoped_lock lock(shared.mutex);
  if (shared.is_left_behind) {
    throw SqliteError(
        "this process was forked while another thread used SQLite, whose locks it cannot release; fork at another "
        "time, or spawn the process");
  }
  std::shared_ptr<IsolatedThread> thread = shared.thread.lock();
  if (!thread) shared.thread = thread = std::make_shared<IsolatedThread>();
  return thread;
}

/// The URI that wrote a database should read it too, but create nothing. The last mode counts.
std::string read_only(const std::string& uri) {
  const std::string whole = uri.substr(0, uri.find('#'));
  return whole + (whole.find('?') == std::string::npos ? "?" : "&") + "mode=ro";
}

/// Whether the process has two descriptors of the file, and so one that is not this connection's.
bool is_open_elsewhere(const fs::path& file) {
  std::error_code ignored;
  const auto leads_to_it = [&](const fs::path& link) { return fs::equivalent(link, file, ignored); };
  return std::ranges::count_if(fs::directory_iterator("/proc/self/fd", ignored), leads_to_it) > 1;
}

}  // namespace

SqliteConnection::SqliteConnection(std::string name, bool is_uri, Access access, std::stop_token stop)
    : name_(std::move(name)), access_(access), stop_(std::move(stop)), thread_(sqlite_thread()) {
  try {
    const auto whole = PendingChange::guard();
    thread_->run([&] { open(is_uri); });
  } catch (...) {
    close();
    throw;
  }
}

SqliteConnection::~SqliteConnection() { close(); }

void SqliteConnection::open(bool is_uri) {
  // A URI may not ask for more than the flags allow.
  const bool writes = access_ == Access::Write;
  const int flags = writes || is_uri ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  std::error_code ignored;
  is_new_ = writes && !is_uri && fs::symlink_status(name_, ignored).type() == fs::file_type::not_found;
  // An absolute path cannot be mistaken for a URI or for ":memory:".
  std::string name = is_uri ? name_ : fs::absolute(name_).string();
  if (is_uri && !writes) name = read_only(name);
  check(sqlite3_open_v2(name.c_str(), &handle_, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr));
  if (const char* const file = sqlite3_db_filename(handle_, "main")) file_ = file;
  if (file_.empty()) throw SqliteError("this URI names no file");
  if (!thread_->is_isolated() && is_open_elsewhere(file_)) {
    handle_ = nullptr;  // Closing it would drop the application's locks.
    throw SqliteError("this process has it open already, which is safe only with Linux 5.9 or the right to unshare");
  }
}

void SqliteConnection::close() {
  thread_->run([this] {
    // Without the lock, an empty file may be one that another process is filling.
    const bool may_remove = is_new_ && handle_ != nullptr && sqlite3_get_autocommit(handle_) == 0;
    finish_statements();
    sqlite3_close(std::exchange(handle_, nullptr));
    std::error_code ignored;
    if (may_remove && fs::file_size(file_, ignored) == 0) fs::remove(file_, ignored);
  });
}

void SqliteConnection::begin() {
  // Reading takes the lock, so that nothing later has to wait.
  const char* const sql =
      access_ == Access::Write ? "BEGIN IMMEDIATE" : "SAVEPOINT reading; SELECT count(*) FROM sqlite_master";
  run_when_unlocked([&] { execute(sql); });
}

void SqliteConnection::prepare_commit() {
  // Writing the changed pages waits for the readers, and takes the room.
  finish_writing([this] {
    if (const int result = sqlite3_db_cacheflush(handle_); result != SQLITE_OK)
      throw SqliteError(sqlite3_errstr(result), result);
  });
}

void SqliteConnection::commit() {
  finish_writing([this] { execute("COMMIT"); });
}

void SqliteConnection::finish_writing(const std::function<void()>& task) {
  try {
    run_when_unlocked(task);
  } catch (const SqliteError& cause) {
    throw OutputError(fmt::format("cannot write {}: {}", name_, cause.what()));
  }
}

void SqliteConnection::run(const std::function<void()>& task) {
  thread_->run([&] {
    if (handle_ == nullptr) throw SqliteError("the process is ending");
    task();
  });
}

// SQLite's own waiting would hold up the thread, and with it any connection of ours that has the lock.
void SqliteConnection::run_when_unlocked(const std::function<void()>& task) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  for (;; std::this_thread::sleep_for(kPause)) {
    try {
      return run(task);
    } catch (const SqliteError& cause) {
      if (cause.code != SQLITE_BUSY) throw;
    }
    if (stop_.stop_requested()) throw SqliteError("cancelled while the database was locked");
    if (std::chrono::steady_clock::now() > deadline)
      throw SqliteError(fmt::format("the database is still locked after {} seconds", kLongestWait.count()));
  }
}

void SqliteConnection::check(int result) const {
  if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE)
    throw SqliteError(sqlite3_errmsg(handle_), result);
}

sqlite3_stmt* SqliteConnection::prepare(const std::string& sql, std::initializer_list<std::string> parameters) {
  sqlite3_stmt*& statement = statements_.emplace_back();
  check(sqlite3_prepare_v2(handle_, sql.c_str(), -1, &statement, nullptr));
  int place = 0;
  for (const std::string& text : parameters)
    check(sqlite3_bind_text(statement, ++place, text.c_str(), -1, SQLITE_TRANSIENT));
  return statement;
}

void SqliteConnection::finish_statements() {
  for (sqlite3_stmt* const statement : std::exchange(statements_, {})) sqlite3_finalize(statement);
}

bool SqliteConnection::step(sqlite3_stmt* statement) const {
  const int result = sqlite3_step(statement);
  check(result);
  return result == SQLITE_ROW;
}

void SqliteConnection::execute(const std::string& sql) const {
  check(sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr));
}

}  // namespace warplog::runtime
