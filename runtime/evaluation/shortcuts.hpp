#pragma once

namespace warplog::runtime {

/// What a database may leave undone when only its outputs are wanted. `Options::outputs_only` takes them all.
struct Shortcuts {
  bool freezes_program = false;            ///< No draft is kept, so there are no added rules, queries or reading.
  bool skips_unobserved = false;           ///< What no output depends on is not derived.
  bool renumbers_identifiers = false;      ///< Scattered values that rules only copy and compare get dense numbers.
  bool skips_updates = false;              ///< Each run starts afresh.
  bool frees_intermediates = false;        ///< A relation that is no output is freed after its last reader.
  bool chooses_device_by_stratum = false;  ///< With `Device::Auto`, each stratum runs where it is fastest.
  bool spills = false;                     ///< What does not fit the device waits in the host's memory.

  [[nodiscard]] static constexpr Shortcuts all(bool taken) { return {taken, taken, taken, taken, taken, taken, taken}; }
};

}  // namespace warplog::runtime
