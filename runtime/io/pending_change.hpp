// Lets the command take back half-written outputs when a signal ends it. The library handles no signal itself.
#pragma once

#include <functional>
#include <mutex>

namespace warplog::runtime {

/// Something on disk that must be undone if the process ends while this lives.
class PendingChange {
 public:
  /// Until this is called, before any is made, none is recorded. So an application that forks inherits no held lock.
  static void start_recording();
  /// Undoes them all, from any thread. Whoever makes, ends or guards one after that waits for the process to end.
  static void undo_all();
  /// Keeps `undo_all` waiting, so that what is done meanwhile is done whole.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> guard();

  /// `undo` must not throw.
  explicit PendingChange(std::function<void()> undo);
  PendingChange(const PendingChange&) = delete;
  PendingChange& operator=(const PendingChange&) = delete;
  ~PendingChange();

 private:
  std::function<void()> undo_;
};

}  // namespace warplog::runtime
