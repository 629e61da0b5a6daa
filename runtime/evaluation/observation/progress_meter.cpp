#include "runtime/evaluation/observation/progress_meter.hpp"

#include <utility>

#include "support/pause.hpp"

namespace warplog::runtime {

ProgressMeter::ProgressMeter(std::function<void(const Progress&)> listener)
    : ticker_([this, listener = std::move(listener)](const std::stop_token& dismissed) {
        while (pause(std::chrono::milliseconds(100), dismissed)) {
          std::unique_lock lock(mutex_);
          if (signals_ == nullptr) continue;
          Progress progress = progress_;
          progress.round = signals_->rounds.get();
          progress.rows = signals_->rows.get();
          lock.unlock();
          if (progress.strata > 0) listener(progress);
        }
      }) {}

void ProgressMeter::set(Progress progress, relational::Signals& signals) {
  const std::scoped_lock lock(mutex_);
  signals_ = &signals;
  signals_->rounds.set(progress.round);
  signals_->rows.set(progress.rows);
  progress_ = std::move(progress);
}

}  // namespace warplog::runtime
