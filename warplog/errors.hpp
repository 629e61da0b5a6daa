// What the library throws. A call that throws has changed nothing, but for a run, which can be made again.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "warplog/export.hpp"

namespace warplog {

class WARPLOG_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Diagnostic {
  bool is_error = true;  ///< Otherwise a warning.
  std::string file;
  std::uint32_t line = 0;    ///< From 1, or 0 for the file as a whole.
  std::uint32_t column = 0;  ///< In bytes, from 1.
  std::string message;
};

/// A program or a query was refused. The message shows every diagnostic, each led by `file:line:column`.
class WARPLOG_API ProgramError : public Error {
 public:
  explicit ProgramError(const std::string& message, std::vector<Diagnostic> diagnostics = {})
      : Error(message), diagnostics_(std::make_shared<std::vector<Diagnostic>>(std::move(diagnostics))) {}

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

/// The program has no relation or functor of that name, or the query no column.
class WARPLOG_API NameError : public Error {
 public:
  using Error::Error;
};

/// A value does not fit its column, or a fact file cannot be read. For a file, the message is led by `file:line`.
class WARPLOG_API InputError : public Error {
 public:
  using Error::Error;
};

/// There are no results, as the database has changed since a run last converged.
class WARPLOG_API NotReadyError : public Error {
 public:
  using Error::Error;
};

/// A query was cancelled, ran out of time or met an arithmetic error, or a fact that was to be proved does not hold.
class WARPLOG_API QueryError : public Error {
 public:
  using Error::Error;
};

/// The interface does not allow this call, or not now.
class WARPLOG_API UsageError : public Error {
 public:
  using Error::Error;
};

/// A result cannot be written.
class WARPLOG_API OutputError : public Error {
 public:
  using Error::Error;
};

/// There was no room to load or to read out rows. A run that has no room says so in its receipt instead.
class WARPLOG_API MemoryError : public Error {
 public:
  using Error::Error;
};

/// The GPU that was asked for is not there, or this build cannot use it.
class WARPLOG_API DeviceUnavailableError : public Error {
 public:
  using Error::Error;
};

/// The GPU failed. The database can only be destroyed.
class WARPLOG_API DeviceFailureError : public Error {
 public:
  using Error::Error;
};

}  // namespace warplog
