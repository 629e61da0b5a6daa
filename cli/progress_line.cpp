#include "cli/progress_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <string>
#include <string_view>

namespace warplog::cli {
namespace {

constexpr std::chrono::seconds kQuietTime{2};
constexpr std::chrono::seconds kTimeToMeasureRate{1};
constexpr std::string_view kWipeLine = "\r\033[K";

std::string rounded(double amount) {
  std::string_view units = "kMGT";
  if (amount < 1000) return fmt::format("{:.0f}", amount);
  for (amount /= 1000; amount >= 1000 && units.size() > 1; units.remove_prefix(1)) amount /= 1000;
  return fmt::format("{:.1f}{}", amount, units.front());
}

/// A line that wraps cannot be wiped.
std::size_t usable_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

ProgressLine::~ProgressLine() {
  if (is_drawn_) std::cerr << kWipeLine;
}

std::function<void(const Progress&)> ProgressLine::listener() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](const Progress& progress) { draw(progress); };
}

void ProgressLine::draw(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (now - measured_at_ >= kTimeToMeasureRate) {
    const bool goes_on = progress.stratum == measured_.stratum && progress.rows >= measured_.rows;
    rows_per_second_ = static_cast<double>(progress.rows - (goes_on ? measured_.rows : 0)) /
                       std::chrono::duration<double>(now - measured_at_).count();
    measured_at_ = now;
    measured_ = progress;
  }
  if (now - start_ < kQuietTime) return;
  const std::string line = fmt::format("stratum {}/{}, round {}, {} rows, {} rows/s, {} MiB: {}", progress.stratum,
                                       progress.strata, progress.round + 1, rounded(static_cast<double>(progress.rows)),
                                       rounded(rows_per_second_), progress.bytes >> 20, progress.relation);
  std::cerr << std::string(kWipeLine) + line.substr(0, usable_width());
  is_drawn_ = true;
}

}  // namespace warplog::cli
