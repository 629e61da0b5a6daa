#pragma once

#include <memory>
#include <set>
#include <string>

#include "runtime/evaluation/evaluation.hpp"
#include "runtime/io/dictionary.hpp"
#include "warplog/debug_listener.hpp"

namespace warplog::runtime {

/// Tells a listener of the rows that each round adds to the watched relations.
struct DebugEvents {
  std::shared_ptr<DebugListener> listener;
  std::set<std::string> watched;

  /// Has a run send the events, if there is a listener. All that is passed must outlive the run.
  void attach(EvaluationOptions& run, const frontend::Program& program, const Dictionary& dictionary, int gpu) const;
};

}  // namespace warplog::runtime
