#include "runtime/io/isolated_thread.hpp"

#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace warplog::runtime {
namespace {

bool take_own_descriptor_table() {
  // This thread has its own descriptor table, so the application's signal handlers must not run on it.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  // Containers allow the first call but seldom the second, and old kernels have only the second.
  return close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_UNSHARE) == 0 || unshare(CLONE_FILES) == 0;
}

}  // namespace

IsolatedThread::IsolatedThread()
    : thread_([this] {
        is_isolated_ = take_own_descriptor_table();
        for (Task task = pop(); task.valid(); task = pop()) task();
      }) {}

IsolatedThread::~IsolatedThread() {
  push({});
  thread_.join();
}

void IsolatedThread::run(std::function<void()> task) {
  Task packaged(std::move(task));
  std::future<void> done = packaged.get_future();
  push(std::move(packaged));
  done.get();
}

void IsolatedThread::push(Task task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  has_tasks_.notify_one();
}

IsolatedThread::Task IsolatedThread::pop() {
  std::unique_lock lock(mutex_);
  has_tasks_.wait(lock, [this] { return !tasks_.empty(); });
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace warplog::runtime
