#pragma once

#include <memory>

#include "warplog/export.hpp"
#include "warplog/receipt.hpp"

namespace warplog {

namespace runtime {
class OpenTransaction;
}  // namespace runtime

/// Changes of facts and rules that take effect together or not at all. Until it ends, the database serves only the
/// thread that began it, and that thread must end it. Both ways to end it throw UsageError if it has ended.
class WARPLOG_API Transaction {
 public:
  Transaction(Transaction&&) noexcept;
  Transaction& operator=(Transaction&&) noexcept;
  /// Rolls back, unless it has ended.
  ~Transaction();

  /// Runs the database, and rolls back if that throws or does not converge.
  [[nodiscard]] Receipt commit(const RunOptions& options = {});
  /// Leaves the facts, the rules and any results as they were when it began.
  void roll_back();

 private:
  friend class Database;
  explicit Transaction(std::unique_ptr<runtime::OpenTransaction> open);

  std::unique_ptr<runtime::OpenTransaction> take();

  std::unique_ptr<runtime::OpenTransaction> open_;
};

}  // namespace warplog
