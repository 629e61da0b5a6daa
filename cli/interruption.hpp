#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <stop_token>
#include <thread>

namespace warplog::cli {

/// For as long as it lives, Ctrl-C requests a stop instead of ending the process. A second one still ends it, as
/// SIGTERM and SIGHUP do, but only after half-written outputs have been taken back. So all files are written under one.
/// Only one may live at a time.
class Interruption {
 public:
  /// For work that cannot be stopped, the first Ctrl-C ends the process too.
  enum class CtrlC : std::uint8_t { Stops, Ends };

  explicit Interruption(CtrlC first = CtrlC::Stops);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

  std::stop_source source_;
  std::array<struct sigaction, kSignals.size()> previous_{};
  std::atomic<bool> is_over_ = false;
  std::thread relay_;
};

/// Makes writing to a closed pipe fail instead of ending the process, so that it can clean up.
void survive_closed_pipes();
[[nodiscard]] bool pipe_was_closed();

}  // namespace warplog::cli
