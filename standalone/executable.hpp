// The executable that `-o` makes is a copy of the command, followed by an image.
#pragma once

#include <filesystem>
#include <optional>

#include "standalone/image.hpp"

namespace warplog::standalone {

/// Throws OutputError.
void write_executable(const Image& image, const std::filesystem::path& file);

/// That of the running executable, if it has one. Throws Error if that is damaged.
[[nodiscard]] std::optional<Image> find_own_image();

}  // namespace warplog::standalone
