#include "runtime/call_lock.hpp"

#include "relational/forks.hpp"
#include "warplog/errors.hpp"

namespace warplog::runtime {

bool CallLock::is_abandoned(Callers callers) { return callers.count > 0 && callers.forks != relational::fork_count(); }

void CallLock::lock() {
  Callers seen = callers_;
  do {
    if (is_abandoned(seen))
      throw UsageError("this process was forked while a thread was using the database; make a new one");
  } while (!callers_.compare_exchange_weak(seen, {seen.count + 1, relational::fork_count()}));
  mutex_.lock();
}

void CallLock::unlock() {
  // The mutex records its owner's thread id, which a fork changes, so the child cannot unlock it.
  if (is_abandoned()) return;
  mutex_.unlock();
  for (Callers seen = callers_; !callers_.compare_exchange_weak(seen, {seen.count - 1, seen.forks});) {
  }
}

}  // namespace warplog::runtime
