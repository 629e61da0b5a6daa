#pragma once

#include <deque>
#include <functional>
#include <future>
#include <utility>

namespace warplog::runtime {

/// Runs tasks on other threads, and hands their results to the calling thread in order. Only so many are under way at
/// a time, which bounds the memory that they hold.
template <class Result>
class OrderedWork {
 public:
  OrderedWork(unsigned threads, std::function<void(Result)> take) : threads_(threads), take_(std::move(take)) {}

  /// What an earlier task threw comes from here, or from `finish`.
  template <class Task>
  void add(Task task) {
    if (under_way_.size() > threads_) take_oldest();
    // The first runs on the calling thread, so little work starts no other.
    const bool is_first = !std::exchange(has_begun_, true);
    under_way_.push_back(
        std::async(is_first || threads_ == 1 ? std::launch::deferred : std::launch::async, std::move(task)));
  }

  void finish() {
    while (!under_way_.empty()) take_oldest();
  }

 private:
  void take_oldest() {
    std::future<Result> oldest = std::move(under_way_.front());
    under_way_.pop_front();
    take_(oldest.get());
  }

  unsigned threads_;
  std::function<void(Result)> take_;
  std::deque<std::future<Result>> under_way_;
  bool has_begun_ = false;
};

}  // namespace warplog::runtime
