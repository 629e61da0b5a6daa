#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace warplog::cli {

/// For as long as it lives, Ctrl-C requests a stop instead of ending the process. A second one still ends it.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  struct sigaction previous_{};
  std::thread relay_;
};

/// Makes writing to a closed pipe fail instead of ending the process, so that it can clean up.
void survive_closed_pipes();
[[nodiscard]] bool pipe_was_closed();

}  // namespace warplog::cli
