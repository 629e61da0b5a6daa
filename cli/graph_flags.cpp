#include "cli/graph_flags.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace warplog::cli {
namespace {

struct NamedFlag {
  std::string_view name;
  GraphFlags flag;
};

constexpr auto kFlags = std::to_array<NamedFlag>({
    {"verbose", GraphFlags::Verbose},
    {"kernel-params", GraphFlags::KernelParams},
    {"memcpy-params", GraphFlags::MemcpyParams},
    {"memset-params", GraphFlags::MemsetParams},
    {"host-params", GraphFlags::HostParams},
    {"event-params", GraphFlags::EventParams},
    {"semaphore-signal-params", GraphFlags::SemaphoreSignalParams},
    {"semaphore-wait-params", GraphFlags::SemaphoreWaitParams},
    {"kernel-attributes", GraphFlags::KernelAttributes},
    {"handles", GraphFlags::Handles},
    {"conditional-params", GraphFlags::ConditionalParams},
});

GraphFlags flag_named(const std::string& name) {
  const auto found = std::ranges::find(kFlags, name, &NamedFlag::name);
  if (found != kFlags.end()) return found->flag;
  std::string message = "expected ";
  for (const NamedFlag& known : kFlags) message.append(known.name).append(", ");
  throw std::invalid_argument(message + "found " + name);
}

}  // namespace

GraphFlags parse_graph_flags(const std::string& list) {
  GraphFlags flags = GraphFlags::None;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) flags = flags | flag_named(name);
  return flags;
}

}  // namespace warplog::cli
