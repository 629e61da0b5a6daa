#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace warplog::runtime {

/// A thread with a table of file descriptors of its own.
///
/// On Linux a POSIX lock belongs to such a table, and closing any descriptor of a file drops all the table's locks on
/// it. So work done here cannot drop the locks of the application's SQLite, however that was linked, and the two lock
/// each other out as two processes do. A task can use no descriptor that was opened elsewhere, and so no GPU.
class IsolatedThread {
 public:
  IsolatedThread();
  IsolatedThread(const IsolatedThread&) = delete;
  IsolatedThread& operator=(const IsolatedThread&) = delete;
  ~IsolatedThread();

  /// For a task to ask. False where the system refuses, as a container on Linux before 5.9 may.
  [[nodiscard]] bool is_isolated() const { return is_isolated_; }

  /// Waits for the task, and throws what it threw. Callers take turns.
  void run(std::function<void()> task);

 private:
  using Task = std::packaged_task<void()>;

  void push(Task task);
  Task pop();

  std::mutex mutex_;
  std::condition_variable has_tasks_;
  std::deque<Task> tasks_;  // An empty one ends the thread.
  bool is_isolated_ = false;
  std::thread thread_;
};

}  // namespace warplog::runtime
