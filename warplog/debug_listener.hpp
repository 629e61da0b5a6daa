#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "warplog/export.hpp"
#include "warplog/rows.hpp"
#include "warplog/tensor.hpp"

namespace warplog {

/// Which interface an application's class was compiled against.
struct InterfaceInfo {
  std::string_view kind;
  std::uint32_t major = 0;
  std::uint32_t minor = 0;
};

/// A round has added rows to a watched relation. Nothing here is valid after the call.
struct DebugEvent {
  std::string_view relation;
  /// In this run of its stratum. Round 0 gives a recursion its first rows, and is the only one of any other stratum.
  std::uint64_t round = 0;
  /// The new rows, where the relation is. If its columns are not of one numeric type, they are Int64: a float's bits,
  /// and the engine's own numbers for symbols and records.
  TensorView tensor;
  /// Brings the same rows to the host, as values.
  std::function<Rows()> rows;
  /// Copies the tensor where it is, to be kept.
  std::function<Tensor()> snapshot;
};

class WARPLOG_API DebugListener {
 public:
  DebugListener() = default;
  DebugListener(const DebugListener&) = delete;
  DebugListener& operator=(const DebugListener&) = delete;
  virtual ~DebugListener() = default;

  /// Virtual, so that the library gets the version that the application saw.
  [[nodiscard]] virtual InterfaceInfo interface_info() const noexcept final { return {"DebugListener", 1, 0}; }

  /// Called on the thread that runs the database, which it must not use. False ends the run with ListenerFailed.
  virtual bool on_rows(const DebugEvent& event) = 0;
};

}  // namespace warplog
