#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <thread>

#include "runtime/evaluation/query_context.hpp"
#include "support/pause.hpp"

namespace warplog::runtime {

/// Calls `ask` with a token that stops when `stop` does, or when the time is up. A proof is many queries, so the
/// watchdog of one cannot keep its time.
template <class Ask>
auto with_deadline(const std::stop_token& stop, std::optional<std::chrono::duration<double>> timeout, const Ask& ask) {
  if (!timeout) return ask(stop);
  std::stop_source source;
  const std::stop_callback relay(stop, [&] { source.request_stop(); });
  const std::jthread timer([&](const std::stop_token& dismissed) {
    if (pause(*timeout, dismissed)) source.request_stop();
  });
  try {
    return ask(source.get_token());
  } catch (const QueryFailed&) {
    if (source.stop_requested() && !stop.stop_requested()) throw QueryFailed("out of time");
    throw;
  }
}

}  // namespace warplog::runtime
