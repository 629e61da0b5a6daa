// The public library. It never prints and never exits: failures are the exceptions of errors.hpp.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warplog/debug_listener.hpp"
#include "warplog/errors.hpp"
#include "warplog/explanation.hpp"
#include "warplog/graph_flags.hpp"
#include "warplog/options.hpp"
#include "warplog/query.hpp"
#include "warplog/receipt.hpp"
#include "warplog/relation.hpp"
#include "warplog/table_options.hpp"
#include "warplog/transaction.hpp"

namespace warplog {

/// Its answers are remembered, so it must depend on its arguments alone. What it throws comes out of the run.
using Functor = std::function<Value(const Row& arguments)>;

/// What messages call a text, and the number of its first line.
struct Origin {
  std::string name;  ///< By default `<added 1>`, `<added 2>` and so on.
  std::uint32_t line = 1;
};

enum class Directives : std::uint8_t {
  All,
  Added,   ///< Those of all the texts that were added.
  Latest,  ///< Those of the text that was added last.
};

/// A compiled program, its given facts and, after a run, all that follows from them.
///
/// Any thread may call, and calls on one database take turns. A functor or a listener must not call it. The device
/// opens in the background, so DeviceUnavailableError comes from the first call that needs it.
class WARPLOG_API Database {
 public:
  /// Compiles a program, which messages call `<source>`. Throws ProgramError.
  explicit Database(std::string source, const Options& options = {});
  /// Throws ProgramError, also if the file cannot be read.
  [[nodiscard]] static Database from_file(const std::filesystem::path& path, const Options& options = {});
  /// Opens a checkpoint, with its results if it has any, or a folder that `save` wrote, which is then run. Throws
  /// InputError if it is damaged, or of a later release.
  [[nodiscard]] static Database open(const std::filesystem::path& path, const Options& options = {});
  /// Only checks a program, and returns its warnings. It opens no device and no library, and accepts what is sound but
  /// cannot be run. Throws ProgramError.
  [[nodiscard]] static std::string check_file(const std::filesystem::path& path, const Options& options = {});

  Database(Database&&) noexcept;
  Database& operator=(Database&&) noexcept;
  ~Database();

  /// What the compiler had to say about the last text that it accepted, ready to be shown.
  [[nodiscard]] std::string warnings() const;
  /// The last value that the options or the program give a pragma.
  [[nodiscard]] std::optional<std::string> pragma(const std::string& key) const;

  /// In the order of their declarations.
  [[nodiscard]] std::vector<Relation> relations() const;
  /// Throws NameError, like all below that take a name.
  [[nodiscard]] Relation operator[](const std::string& name) const;

  /// Gives a relation facts. Throws InputError or MemoryError.
  void insert(const std::string& relation, const std::vector<Row>& rows);
  /// The tensors' columns, side by side, are the relation's. They are not needed after the call.
  void insert_tensors(const std::string& relation, std::span<const TensorView> tensors);
  /// Reads a stream of Arrow's C interface to its end. The caller must release it.
  void insert_arrow(const std::string& relation, ArrowArrayStream& stream, const TableOptions& options = {});

  /// Takes given facts back, and returns how many of the rows were among them. Rules may still derive those rows.
  std::uint64_t remove(const std::string& relation, const std::vector<Row>& rows);
  std::uint64_t remove_tensors(const std::string& relation, std::span<const TensorView> tensors);
  std::uint64_t remove_arrow(const std::string& relation, ArrowArrayStream& stream, const TableOptions& options = {});

  /// Adds any statements to the program, and returns the warnings about them. A head that has no declaration gets one.
  /// Throws ProgramError.
  std::string add(std::string text, const Origin& origin = {});
  /// Takes rules and facts, as a program writes them, out of the database. Throws ProgramError if it lacks one of the
  /// rules. Returns whether it had each of the facts.
  bool retract(std::string text, const Origin& origin = {});
  /// Calls the action. If that throws, the statements and facts that it added are taken back, and a run is due. It must
  /// not take facts back, and other threads wait for it.
  void atomically(const std::function<void()>& action);
  /// Waits for the transactions of other threads. Throws UsageError within another one, or within `atomically`.
  [[nodiscard]] Transaction transaction();

  /// Supplies a functor that the program declares, in place of any library's.
  void register_functor(const std::string& name, Functor functor);

  /// Adds the facts that the `.input` directives name. Throws InputError, and then has added none.
  void load_inputs(const std::filesystem::path& directory);
  /// The same with `IO=stdin` read from `console`.
  void load_inputs(const std::filesystem::path& directory, std::istream& console, Directives which = Directives::All);
  /// Gives a relation the facts of a file. Its name tells the format: `.json`, `.sqlite`, `.db`, `.parquet`, `.nt` or
  /// `.ttl`, or else delimited text. An undeclared relation gets its columns from a file of text, Parquet or RDF.
  void import_file(const std::string& relation, const std::filesystem::path& file);

  /// Brings every relation up to date with the given facts and the rules. Unless the receipt says that it converged,
  /// there are no results, but the facts are kept and the database can be run again.
  [[nodiscard]] Receipt run(const RunOptions& options = {});

  /// Compiles a rule's body, such as `path(a, x), !edge(a, x)`. The variables named as parameters get values each time
  /// that it is run. Throws ProgramError.
  [[nodiscard]] Query prepare(const std::string& text, const std::vector<std::string>& parameters = {});
  /// Prepares a query and runs it.
  [[nodiscard]] Rows query(const std::string& text, const std::map<std::string, Value>& parameters = {},
                           const QueryOptions& options = {});

  /// Proves a fact, such as `path(1, 2)`. Throws ProgramError, NotReadyError, or QueryError if it does not hold.
  [[nodiscard]] Proof why(const std::string& fact, const WhyOptions& options = {});
  [[nodiscard]] Proof why(const std::string& relation, const Row& row, const WhyOptions& options);
  /// Finds how far each of its rules gets.
  [[nodiscard]] WhyNot why_not(const std::string& fact, const WhyNotOptions& options = {});
  [[nodiscard]] WhyNot why_not(const std::string& relation, const Row& row, const WhyNotOptions& options);

  [[nodiscard]] std::vector<Rule> rules() const;
  /// The steps that a rule would take with the present sizes, for people to read. It need not be one of the program's.
  [[nodiscard]] std::string plan(const std::string& rule);
  /// The relations, what each reads, and their strata, in Graphviz's language. It needs no device and no run.
  [[nodiscard]] std::string dependencies_dot() const;
  /// The resident CUDA graph, as CUDA's own writer draws it. Throws UsageError on the CPU, which has none.
  [[nodiscard]] std::string graph_dot(GraphFlags flags = GraphFlags::None);

  /// The listener, if there is one, hears of the new rows of each relation whose debug state is set.
  void set_debug_listener(std::shared_ptr<DebugListener> listener);
  void set_debug_state(const std::string& relation, bool watched);
  [[nodiscard]] bool debug_state(const std::string& relation) const;

  /// Throws OutputError if the files that `write_outputs` would write there cannot be made.
  void check_outputs(const std::filesystem::path& directory) const;
  /// Carries out the `.output` and `.printsize` directives, after a run that converged. Rows are sorted. Sizes, and
  /// relations with `IO=stdout`, go to `console`. Throws OutputError, also on `stop`; no file is replaced until all are
  /// complete. Returns warnings about what was written, a line each.
  std::vector<std::string> write_outputs(const std::filesystem::path& directory, std::ostream& console,
                                         const std::stop_token& stop = {}, Directives which = Directives::All);
  /// The same with every relation sent to `console`.
  void print_outputs(std::ostream& console, Directives which = Directives::All);
  /// Writes a relation likewise, in the format that `import_file` takes the name for. `.gz` compresses text.
  std::vector<std::string> export_file(const std::string& relation, const std::filesystem::path& file,
                                       const std::stop_token& stop = {});
  /// Writes `program.dl`, which has every relation as an output, and the given facts. It makes the directory if need
  /// be.
  void save(const std::filesystem::path& directory);
  /// Writes the program, the given facts and any results into one file, which takes the place of an earlier one only
  /// once it is complete. Throws OutputError.
  void checkpoint(const std::filesystem::path& file);

  /// As a receipt's, but up to now, so with what writing and queries have taken since the run.
  [[nodiscard]] std::uint64_t peak_bytes() const;

 private:
  friend class runtime::Session;
  explicit Database(std::shared_ptr<runtime::Session> session);

  std::shared_ptr<runtime::Session> session_;
};

}  // namespace warplog
