#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "warplog/export.hpp"
#include "warplog/rows.hpp"

namespace warplog {

namespace runtime {
struct PreparedQuery;
class Session;
}  // namespace runtime

struct QueryOptions {
  /// Brings no more rows than these to the host: the first in order or, of several million and with no `order_by`, any.
  std::optional<std::uint64_t> limit;
  /// Lets another thread cancel the query.
  std::stop_token stop;
  /// The columns that order the rows, each led by `-` if it descends. The other columns break ties, ascending.
  std::vector<std::string> order_by;
  /// Counted from when the query has its turn.
  std::optional<std::chrono::duration<double>> timeout;
};

/// A rule's body, compiled once. It keeps its database alive, and sees every later change.
class WARPLOG_API Query {
 public:
  /// The variables that are not parameters, in order of first occurrence.
  [[nodiscard]] const std::vector<Column>& columns() const;
  [[nodiscard]] const std::vector<Column>& parameters() const;

  /// Takes a value for each parameter. With no columns, one empty row means true. Throws InputError, NameError,
  /// NotReadyError, MemoryError or QueryError.
  [[nodiscard]] Rows run(const Row& arguments = {}, const QueryOptions& options = {}) const;

 private:
  friend class Database;
  Query(std::shared_ptr<runtime::Session> session, std::shared_ptr<const runtime::PreparedQuery> prepared)
      : session_(std::move(session)), prepared_(std::move(prepared)) {}

  std::shared_ptr<runtime::Session> session_;
  std::shared_ptr<const runtime::PreparedQuery> prepared_;
};

}  // namespace warplog
