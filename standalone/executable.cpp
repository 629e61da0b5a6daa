#include "standalone/executable.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <fstream>

#include "runtime/io/staged_file.hpp"

namespace warplog::standalone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOwnFile = "/proc/self/exe";

/// The last bytes of the file.
struct Trailer {
  std::uint64_t image_bytes = 0;
  std::array<char, 16> magic{"warplog program"};
};

}  // namespace

void write_executable(const Image& image, const fs::path& file) {
  std::error_code failure;
  std::ifstream own(kOwnFile, std::ios::binary);
  const std::uintmax_t size = fs::file_size(kOwnFile, failure);
  std::string command(failure ? 0 : size, '\0');
  if (failure || !own.read(command.data(), std::ssize(command)))
    throw OutputError(fmt::format("cannot write {}: {} cannot be read", file.string(), kOwnFile));

  const std::string bytes = encode(image);
  const Trailer trailer{bytes.size()};
  runtime::StagedFile staged(file, false);
  staged.write(command);
  staged.write(bytes);
  staged.write({reinterpret_cast<const char*>(&trailer), sizeof trailer});
  staged.close();
  staged.publish();

  const fs::file_status status = fs::status(file, failure);
  // Whoever may read it may run it.
  const auto executable = static_cast<fs::perms>((static_cast<unsigned>(status.permissions()) & 0444U) >> 2);
  if (fs::is_regular_file(status)) fs::permissions(file, executable, fs::perm_options::add, failure);
  if (failure) throw OutputError(fmt::format("cannot make {} executable: {}", file.string(), failure.message()));
}

std::optional<Image> find_own_image() {
  constexpr auto kTrailerBytes = static_cast<std::streamoff>(sizeof(Trailer));
  std::ifstream own(kOwnFile, std::ios::binary);
  const std::streamoff end = own.seekg(-kTrailerBytes, std::ios::end).tellg();
  Trailer trailer;
  if (!own.read(reinterpret_cast<char*>(&trailer), kTrailerBytes) || trailer.magic != Trailer{}.magic)
    return std::nullopt;
  std::string bytes(std::min(trailer.image_bytes, static_cast<std::uint64_t>(end)), '\0');
  own.seekg(end - std::ssize(bytes)).read(bytes.data(), std::ssize(bytes));
  return decode(bytes);
}

}  // namespace warplog::standalone
