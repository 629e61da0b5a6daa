#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>

#include "cli/arguments.hpp"
#include "cli/repl/macros.hpp"
#include "cli/repl/screen.hpp"
#include "warplog/database.hpp"

namespace warplog::cli {

/// A run did not converge.
struct RunFailure : std::runtime_error {
  explicit RunFailure(const Receipt& receipt) : std::runtime_error(receipt.message), status(receipt.status) {}

  Status status;
};

/// The REPL's database. Each change is evaluated at once, and one that throws has changed nothing.
class Workspace {
 public:
  /// `database` is empty, or has the program of the arguments, which `receipt` tells of.
  Workspace(const Arguments& arguments, std::optional<Database>& database, std::optional<Receipt> receipt,
            const Screen& screen);

  /// Also carries out its `.input`, `.output` and `.printsize` directives.
  void add(const Source& source, const std::stop_token& stop);
  void load(const std::filesystem::path& file, const std::stop_token& stop);
  void import_file(const std::string& relation, const std::filesystem::path& file, const std::stop_token& stop);
  /// Each is one fact or rule.
  void retract(std::span<const Source> statements, const std::stop_token& stop);
  void reset();
  /// Takes a stored database in place of this one.
  void open(const std::filesystem::path& path);

  /// Within a transaction too, each change is evaluated at once, and one that throws is rejected by itself.
  void begin(const std::stop_token& stop);
  void commit(const std::stop_token& stop);
  void roll_back();
  [[nodiscard]] bool is_in_transaction() const { return open_.has_value(); }

  /// A program that is typed or piped has its `.output` above its rules, so its files are written again.
  void finish(const std::stop_token& stop);

  /// For reading. Throws RunFailure.
  [[nodiscard]] Database& up_to_date(const std::stop_token& stop);
  /// Puts a question to the database, and places the errors in its text.
  void ask(const Source& source, const std::stop_token& stop,
           const std::function<void(Database&, const std::string& text)>& question);
  /// For each run, query and proof.
  [[nodiscard]] std::optional<std::chrono::duration<double>> timeout() const { return arguments_.timeout; }

  void set_watched(const std::string& relation, bool is_watched);
  [[nodiscard]] const std::set<std::string>& watched() const { return watched_; }
  [[nodiscard]] const std::set<std::string>& relations() const { return relations_; }
  [[nodiscard]] std::vector<Rule> rules() const { return database_->rules(); }
  /// Of the last run that had work to do.
  [[nodiscard]] const std::optional<Receipt>& receipt() const { return receipt_; }

  void warn(const std::vector<std::string>& warnings) const;

 private:
  /// With what the workspace had when it began.
  struct OpenTransaction {
    Transaction transaction;
    Macros macros;
    std::set<std::string> relations;
    bool has_typed_outputs = false;
  };

  void require_no_transaction() const;
  [[nodiscard]] OpenTransaction take_transaction();
  /// For a new database.
  void start_afresh();
  /// The facts of a saved database are in its folder, and its outputs are not wanted.
  void add(const Source& source, const std::optional<std::filesystem::path>& saved_in, const std::stop_token& stop);
  /// Gives `read` a text for which the library takes no Origin, and places the errors in it.
  void read_text(const Source& source, const std::function<void(const std::string&)>& read) const;
  void change(const std::function<void()>& action);
  void evaluate(const std::stop_token& stop);
  [[nodiscard]] Receipt run(RunOptions options, bool is_watched);
  void show_changes(const std::stop_token& stop);
  void write_outputs(const std::stop_token& stop);
  void list_relations();

  Arguments arguments_;
  std::optional<Database>& database_;
  std::optional<Receipt> receipt_;
  const Screen& screen_;
  Macros macros_;
  std::set<std::string> relations_;
  std::set<std::string> watched_;
  std::map<std::string, std::uint64_t> rows_in_rounds_;  ///< Of each watched relation, in the last run.
  std::optional<OpenTransaction> open_;
  bool is_up_to_date_ = false;
  bool has_typed_outputs_ = false;
  bool outputs_are_stale_ = false;
};

}  // namespace warplog::cli
