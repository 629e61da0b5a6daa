#include "standalone/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "frontend/bundle.hpp"
#include "frontend/called_functors.hpp"
#include "runtime/session.hpp"

namespace warplog::standalone {
namespace {

namespace fs = std::filesystem;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

/// A number is its digits and a space. A text or a container is its size, and then its content.
struct Encoder {
  void operator()(Scalar auto number) { bytes += fmt::format("{} ", static_cast<std::uint64_t>(number)); }
  void operator()(const std::string& text) { bytes.append(fmt::format("{} ", text.size())).append(text); }
  void operator()(const fs::path& path) { (*this)(path.native()); }
  void operator()(const std::optional<std::uint64_t>& amount) { (*this)(amount.value_or(0)); }
  template <class Key, class Value>
  void operator()(const std::pair<Key, Value>& entry) {
    (*this)(entry.first);
    (*this)(entry.second);
  }
  void operator()(const std::ranges::range auto& items) {
    (*this)(items.size());
    for (const auto& item : items) (*this)(item);
  }

  std::string bytes;
};

struct Decoder {
  static void require(bool is_sound) {
    if (!is_sound) throw Error("the program that this file holds is damaged");
  }
  std::uint64_t number() {
    std::uint64_t value = 0;
    const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    rest.remove_prefix(static_cast<std::size_t>(stop - rest.data()));
    require(error == std::errc{} && rest.starts_with(' '));
    rest.remove_prefix(1);
    return value;
  }
  template <class T>
  T read() {
    T value{};
    (*this)(value);
    return value;
  }

  template <Scalar T>
  void operator()(T& value) {
    value = static_cast<T>(number());
  }
  void operator()(std::string& text) {
    const std::uint64_t size = number();
    require(size <= rest.size());
    text = rest.substr(0, size);
    rest.remove_prefix(size);
  }
  void operator()(fs::path& path) { path = read<std::string>(); }
  void operator()(std::optional<std::uint64_t>& amount) {
    if (const std::uint64_t value = number(); value > 0) amount = value;
  }
  template <std::ranges::range Items>
  void operator()(Items& items) {
    for (std::uint64_t left = number(); left > 0; --left) {
      if constexpr (requires { typename Items::mapped_type; }) {
        auto key = read<typename Items::key_type>();
        items.emplace(std::move(key), read<typename Items::mapped_type>());
      } else {
        items.push_back(read<typename Items::value_type>());
      }
    }
  }

  std::string_view rest;
};

void visit_fields(auto& image, auto& visit) {
  auto& options = image.options;
  const auto each = [&](auto&... fields) { (visit(fields), ...); };
  each(image.source, image.column_types, options.device, options.gpu, options.threads, options.memory_limit,
       options.device_memory, options.legacy, options.pragmas, options.libraries, options.library_directories,
       image.text);
}

}  // namespace

Translation translate(const fs::path& program, const Options& options) {
  frontend::Bundle bundle = frontend::bundle_file(program, runtime::compile_options(options));
  const runtime::CompiledProgram compiled(std::move(bundle.compilation), options);
  compiled.require_runnable();
  Translation translation{{program.string(), std::move(bundle.text), std::move(bundle.column_types), options},
                          compiled.warnings};
  for (const std::uint32_t functor : frontend::called_functors(compiled.program, true))
    translation.functors.push_back(compiled.program.functors[functor].name);

  // The libraries that are found from here must be found from anywhere.
  const runtime::FunctorLibraries& wanted = compiled.libraries;
  const auto has_library = [&](const fs::path& folder) {
    return std::ranges::any_of(wanted.names.empty() ? std::vector<std::string>{"functors"} : wanted.names,
                               [&](const std::string& name) {
                                 std::error_code ignored;
                                 return fs::exists(folder / fmt::format("lib{}.so", name), ignored);
                               });
  };
  std::vector<fs::path>& folders = translation.image.options.library_directories = {};
  for (const std::string& folder : wanted.directories) folders.push_back(fs::current_path() / folder);
  if (folders.empty() && has_library(".")) folders = {fs::current_path(), "."};
  translation.has_libraries = !wanted.names.empty() || std::ranges::any_of(folders, has_library);
  return translation;
}

std::string encode(const Image& image) {
  Encoder encoder;
  visit_fields(image, encoder);
  return std::move(encoder.bytes);
}

Image decode(std::string_view bytes) {
  Image image{.options = {.outputs_only = true, .preprocess = false, .silenced_warnings = {"all"}}};
  Decoder decoder{bytes};
  visit_fields(image, decoder);
  Decoder::require(decoder.rest.empty());
  return image;
}

Image decode(const souffle::warplog_entry::EmbeddedProgram& program) {
  std::string bytes;
  for (const auto* piece = program.image; piece->bytes != nullptr; ++piece) bytes.append(piece->bytes, piece->size);
  Image image = decode(bytes);
  for (const auto* functor = program.functors; functor->name != nullptr; ++functor)
    if (functor->address != nullptr) image.linked_functors[functor->name] = functor->address;
  return image;
}

std::shared_ptr<runtime::Session> open_session(const Image& image, const Options& options) {
  return runtime::Session::make(frontend::Text{image.text, image.source}, options, image.linked_functors);
}

Database open_database(const Image& image, const Options& options) {
  return runtime::Session::as_database(open_session(image, options));
}

std::optional<Device> device_named(std::string_view name) {
  if (name == "auto") return Device::Auto;
  if (name == "gpu") return Device::Gpu;
  return name == "cpu" ? std::optional(Device::Cpu) : std::nullopt;
}

std::optional<Device> device_of_environment() {
  const char* const name = std::getenv("WARPLOG_DEVICE");
  if (name == nullptr || *name == '\0') return std::nullopt;
  if (const std::optional<Device> device = device_named(name)) return device;
  throw UsageError(fmt::format("WARPLOG_DEVICE: expected auto, gpu or cpu, found {}", name));
}

}  // namespace warplog::standalone
