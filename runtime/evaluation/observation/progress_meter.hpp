#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "relational/signals.hpp"
#include "warplog/options.hpp"

namespace warplog::runtime {

/// For as long as it lives, tells a listener ten times a second how far a run has come.
class ProgressMeter {
 public:
  explicit ProgressMeter(std::function<void(const Progress&)> listener);

  /// Before each launch, which then keeps the round and the rows up to date.
  void set(Progress progress, relational::Signals& signals);

 private:
  relational::Signals* signals_ = nullptr;
  std::mutex mutex_;
  Progress progress_;
  std::jthread ticker_;
};

}  // namespace warplog::runtime
