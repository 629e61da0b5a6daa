// The public library. It never prints and never exits: failures are the exceptions of errors.hpp.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>

#include "runtime/errors.hpp"
#include "runtime/options.hpp"
#include "runtime/receipt.hpp"

namespace warplog {

/// A compiled program, its given facts and, after a run, all that follows from them.
///
/// One thread at a time may use a database. The device opens in the background while the program is compiled and its
/// facts are parsed, so DeviceUnavailableError comes from the first call that needs it: `load_inputs` or `run`.
class Database {
 public:
  /// Compiles a program, which messages call `<source>`, and finds the functors that it calls. Throws ProgramError.
  explicit Database(std::string source, const Options& options = {});
  /// Throws ProgramError, also if the file cannot be read.
  [[nodiscard]] static Database from_file(const std::filesystem::path& path, const Options& options = {});
  /// Only checks a program, and returns its warnings. It opens no device and no library, and accepts what is sound but
  /// cannot be run. Throws ProgramError.
  [[nodiscard]] static std::string check_file(const std::filesystem::path& path, const Options& options = {});

  Database(Database&&) noexcept;
  Database& operator=(Database&&) noexcept;
  ~Database();

  /// What the compiler had to say about a program that it accepted, ready to be shown.
  [[nodiscard]] const std::string& warnings() const;
  /// The last value that the options or the program give a pragma.
  [[nodiscard]] std::optional<std::string> pragma(const std::string& key) const;

  /// Adds the facts that the `.input` directives name. Throws InputError, and then has added none.
  void load_inputs(const std::filesystem::path& directory);
  /// The same with `IO=stdin` read from `console`.
  void load_inputs(const std::filesystem::path& directory, std::istream& console);

  /// Derives every relation from the given facts. Unless the receipt says that it converged, there are no results, but
  /// the facts are kept and the database can be run again.
  [[nodiscard]] Receipt run(const RunOptions& options = {});

  /// Throws OutputError if the files that `write_outputs` would write there cannot be made.
  void check_outputs(const std::filesystem::path& directory) const;
  /// Carries out the `.output` and `.printsize` directives, after a run that converged. Rows are sorted. Sizes, and
  /// relations with `IO=stdout`, go to `console`. Throws OutputError, also on `stop`; no file is replaced until all are
  /// complete. Returns warnings about what was written, a line each.
  std::vector<std::string> write_outputs(const std::filesystem::path& directory, std::ostream& console,
                                         const std::stop_token& stop = {});
  /// The same with every relation sent to `console`.
  void print_outputs(std::ostream& console);

 private:
  class State;
  explicit Database(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace warplog
