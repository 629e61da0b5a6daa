#pragma once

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
class Session;
}  // namespace runtime

/// A relation of a database, which it keeps alive. It always shows the present rows. Unless the relation has no rules,
/// reading them throws NotReadyError from a change until the next run that converges.
class WARPLOG_API Relation {
 public:
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

  /// Whether `.demand` keeps runs from deriving it.
  [[nodiscard]] bool is_on_demand() const;
  /// Derives all of a relation on demand, as reading it whole would, but can be stopped. It leaves others alone.
  void derive(const std::stop_token& stop = {}) const;

  [[nodiscard]] std::uint64_t size() const;
  /// False also for a row that does not fit the columns.
  [[nodiscard]] bool contains(const Row& row) const;
  /// With a limit, the first rows in order or, of several million, any.
  [[nodiscard]] Rows rows(std::optional<std::uint64_t> limit = std::nullopt) const;

  /// The net difference that the last run made. If there were no results before it, it added all rows. These throw
  /// NotReadyError even if the relation has no rules, and UsageError if it is on demand.
  [[nodiscard]] Rows added() const;
  [[nodiscard]] Rows removed() const;

  /// A copy on the database's device, in no particular order, which is the same for each column until the next run.
  /// Throws UsageError unless the columns are numeric, and of one type.
  [[nodiscard]] Tensor tensor() const;
  /// One numeric column, likewise.
  [[nodiscard]] Tensor tensor(std::size_t column) const;

 private:
  friend class Database;
  Relation(std::shared_ptr<runtime::Session> session, std::string name, std::vector<Column> columns)
      : session_(std::move(session)), name_(std::move(name)), columns_(std::move(columns)) {}

  std::shared_ptr<runtime::Session> session_;
  std::string name_;
  std::vector<Column> columns_;
};

}  // namespace warplog
