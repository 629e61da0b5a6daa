#include "cpu/control_groups.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace warplog::cpu {
namespace {

namespace fs = std::filesystem;
using Amount = std::optional<std::uint64_t>;

bool lists(const std::string& list, const std::string& item) {
  return (',' + list + ',').find(',' + item + ',') != std::string::npos;
}

/// mountinfo spells a space as `\040`.
fs::path unescape(const std::string& field) {
  std::string path;
  for (std::size_t at = 0; at < field.size(); ++at) {
    auto byte = static_cast<unsigned char>(field[at]);
    if (byte == '\\' && at + 3 < field.size()) {
      std::from_chars(field.data() + at + 1, field.data() + at + 4, byte, 8);
      at += 3;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

struct Membership {
  bool is_version_1 = false;
  fs::path group = "/";
};

/// Where both versions are mounted, a controller belongs to the first if a line names it.
Membership find_membership(const fs::path& root, const std::string& controller) {
  Membership unified;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (lists(controllers, controller)) return {true, group};
    if (controllers.empty()) unified.group = group;
  }
  return unified;
}

struct Mount {
  fs::path group;  ///< A container may see only its own part of the hierarchy.
  fs::path point;
};

std::vector<Mount> find_mounts(const fs::path& root, const std::string& controller, bool is_version_1) {
  std::vector<Mount> mounts;
  std::ifstream lines(root / "proc/self/mountinfo");
  for (std::string line; std::getline(lines, line);) {
    const std::size_t type = line.find(is_version_1 ? " - cgroup " : " - cgroup2 ");
    if (type == std::string::npos || (is_version_1 && !lists(line.substr(line.rfind(' ') + 1), controller))) continue;
    std::string skipped;
    std::string group;
    std::string point;
    std::istringstream(line) >> skipped >> skipped >> skipped >> group >> point;
    mounts.push_back({unescape(group), unescape(point)});
  }
  if (mounts.empty()) mounts.push_back({"/", "/sys/fs/cgroup/" + (is_version_1 ? controller : "")});
  return mounts;
}

/// The least of what `read` finds in the folders of the process's group and of the ancestors that can be seen.
Amount least_over_groups(const fs::path& root, const std::string& controller, Amount (*read)(const fs::path&)) {
  const Membership membership = find_membership(root, controller);
  const std::vector<Mount> mounts = find_mounts(root, controller, membership.is_version_1);
  std::vector<fs::path> folders;
  for (const Mount& mount : mounts) {
    const fs::path below = membership.group.lexically_relative(mount.group);
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / mount.point.relative_path());
    for (const fs::path& name : below) folders.push_back(folders.back() / name);
  }
  // In a namespace, the two paths may start from different groups.
  if (folders.empty()) folders.push_back(root / mounts.front().point.relative_path());

  Amount least;
  for (const fs::path& folder : folders)
    if (const Amount amount = read(folder); amount && (!least || *amount < *least)) least = amount;
  return least;
}

/// Nothing for a missing file, and for the `max` and -1 that stand for no limit.
Amount read_amount(const fs::path& file, int words_before = 0) {
  std::ifstream words(file);
  for (std::string skipped; words_before > 0; --words_before) words >> skipped;
  std::int64_t amount = 0;
  return words >> amount && amount >= 0 ? Amount(amount) : std::nullopt;
}

Amount memory_left(const fs::path& group) {
  Amount limit = read_amount(group / "memory.max");
  const bool is_version_1 = !limit;
  if (is_version_1) limit = read_amount(group / "memory.limit_in_bytes");
  if (!limit) return std::nullopt;

  std::map<std::string, std::uint64_t> statistics;
  std::ifstream lines(group / "memory.stat");
  for (std::string name; lines >> name;) lines >> statistics[name];
  // This one includes the ancestors that cannot be seen.
  if (const std::uint64_t inherited = statistics["hierarchical_memory_limit"]) limit = std::min(*limit, inherited);
  // The rest of the group's usage is mostly cached files, which the kernel drops when it needs the room.
  const std::uint64_t used =
      is_version_1 ? statistics["total_rss"] + statistics["total_shmem"] : statistics["anon"] + statistics["shmem"];
  return *limit - std::min(*limit, used);
}

Amount cores(const fs::path& group) {
  Amount quota = read_amount(group / "cpu.max");
  const Amount period = quota ? read_amount(group / "cpu.max", 1) : read_amount(group / "cpu.cfs_period_us");
  if (!quota) quota = read_amount(group / "cpu.cfs_quota_us");
  if (!quota || !period || *quota == 0 || *period == 0) return std::nullopt;
  return (*quota + *period - 1) / *period;
}

}  // namespace

Amount memory_left_in_control_groups(const fs::path& root) { return least_over_groups(root, "memory", memory_left); }

Amount cores_of_control_groups(const fs::path& root) { return least_over_groups(root, "cpu", cores); }

}  // namespace warplog::cpu
