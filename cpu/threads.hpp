#pragma once

#include <functional>
#include <memory>

#include "relational/forks.hpp"
#include "relational/jobs.hpp"

namespace tf {
class Executor;
}

namespace warplog::cpu {

/// The calling thread and its helpers, which start when they are first needed.
class Threads {
 public:
  /// 0 means one for each core that the process may use.
  explicit Threads(unsigned count);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

  [[nodiscard]] unsigned count() const { return count_; }

  /// Calls f(0) … f(items - 1), none of which may throw.
  void each(relational::u64 items, const std::function<void(relational::u64)>& f);
  void sort(relational::VectorView<relational::RowRef> list, const relational::RowOrder& order);

 private:
  struct Dispatch;

  tf::Executor& executor();
  void abandon_inherited_executor();

  unsigned count_;
  std::shared_ptr<Dispatch> dispatch_;
  std::unique_ptr<tf::Executor> executor_;
  relational::ProcessMark process_;
};

}  // namespace warplog::cpu
