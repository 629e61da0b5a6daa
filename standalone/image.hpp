#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "souffle/WarplogEntry.h"
#include "warplog/database.hpp"

namespace warplog::standalone {

/// A checked program and its settings, as an executable or generated code holds them.
struct Image {
  std::string source;  ///< The name of the program's file.
  std::string text;
  std::map<std::string, std::vector<std::string>> column_types;  ///< By relation.
  Options options;
  std::map<std::string, void (*)()> linked_functors;  ///< Not stored, as only the running process has addresses.
};

struct Translation {
  Image image;
  std::string warnings;
  std::vector<std::string> functors;  ///< Those that a run calls.
  bool has_libraries = false;         ///< Whether one was named, or libfunctors.so was found.
};

/// Opens no device and no library. Throws ProgramError.
[[nodiscard]] Translation translate(const std::filesystem::path& program, const Options& options);

[[nodiscard]] std::string encode(const Image& image);
/// Throws Error if the bytes are damaged.
[[nodiscard]] Image decode(std::string_view bytes);
[[nodiscard]] Image decode(const souffle::warplog_entry::EmbeddedProgram& program);

/// `options` are the image's, perhaps changed. Throws ProgramError if a functor is missing.
[[nodiscard]] std::shared_ptr<runtime::Session> open_session(const Image& image, const Options& options);
[[nodiscard]] Database open_database(const Image& image, const Options& options);

[[nodiscard]] std::optional<Device> device_named(std::string_view name);
/// What WARPLOG_DEVICE names, if it is set. Throws UsageError if that is no device.
[[nodiscard]] std::optional<Device> device_of_environment();

/// Whether a run whose GPU has failed is worth another try on the CPU. `used` is the device of the run, if it came as
/// far as a receipt.
[[nodiscard]] inline bool falls_back_to_cpu(const Options& options, std::optional<Device> used) {
  return options.device == Device::Auto && !options.memory_limit && used != Device::Cpu;
}

}  // namespace warplog::standalone
