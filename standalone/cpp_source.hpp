// The C++ of `-g` and `-G`. It holds an image as data, and leaves the rest to souffle/WarplogProgram.h.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "standalone/image.hpp"

namespace warplog::standalone {

[[nodiscard]] bool is_namespace(std::string_view name);

// The program is named after the file or the folder. These throw OutputError.

/// `.cpp` is added unless the name ends so. `-` is standard output.
void write_cpp_file(const Translation& translation, std::filesystem::path file, const std::string& name_space);
void write_cpp_folder(const Translation& translation, const std::filesystem::path& folder,
                      const std::string& name_space);

}  // namespace warplog::standalone
