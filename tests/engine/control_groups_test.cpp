#include "cpu/control_groups.hpp"

#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <fstream>
#include <map>
#include <string>

namespace warplog::test {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

const std::string kUnified = "30 20 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw\n";
const std::string kHybrid =
    "29 20 0:25 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
    "31 20 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
    "32 20 0:28 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
    "33 20 0:29 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n";

/// Asks about a process that finds these files. Their names start from /sys/fs/cgroup.
auto ask(auto question, const std::string& membership, const std::string& mounts, Files files) {
  const fs::path root = fs::temp_directory_path() / ("warplog-cgroups-" + std::to_string(getpid()));
  files["../../../proc/self/cgroup"] = membership;
  files["../../../proc/self/mountinfo"] = mounts;
  for (const auto& [name, text] : files) {
    const fs::path file = (root / "sys/fs/cgroup" / name).lexically_normal();
    fs::create_directories(file.parent_path());
    std::ofstream(file) << text;
  }
  const auto answer = question(root);
  fs::remove_all(root);
  return answer;
}

TEST_CASE("the tightest limit on memory counts, in any group above the process", "[cgroups]") {
  const auto left = [](const std::string& membership, const std::string& mounts, const Files& files) {
    return ask(cpu::memory_left_in_control_groups, membership, mounts, files);
  };
  CHECK(left("0::/\n", kUnified, {{"memory.max", "700\n"}}) == 700);
  CHECK(left("", "", {{"memory.max", "700\n"}}) == 700);
  CHECK_FALSE(left("0::/a\n", kUnified, {{"a/memory.max", "max\n"}, {"b/memory.max", "700\n"}}));
  CHECK(left("0::/a/b:c\n", kUnified, {{"a/memory.max", "900\n"}, {"a/b:c/memory.max", "700\n"}}) == 700);
  CHECK(left("0::/a/b\n", kUnified, {{"a/memory.max", "700\n"}, {"a/b/memory.max", "max\n"}}) == 700);
  CHECK(left("0::/../other\n", kUnified, {{"memory.max", "700\n"}}) == 700);
  CHECK(left("0::/a\n", "30 20 0:26 / /sys/fs/cgroup/my\\040groups rw - cgroup2 none rw\n",
             {{"my groups/a/memory.max", "700\n"}}) == 700);
  CHECK(left("0::/x\n4:memory:/a/b\n", kHybrid,
             {{"memory/a/memory.limit_in_bytes", "700\n"},
              {"memory/a/b/memory.limit_in_bytes", "9223372036854771712\n"}}) == 700);

  const std::string container = "33 20 0:29 /docker/1f /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n";
  CHECK(left("4:memory:/docker/1f/job\n", container, {{"memory/job/memory.limit_in_bytes", "700\n"}}) == 700);
  CHECK(left("4:memory:/docker/1f\n", container,
             {{"memory/memory.limit_in_bytes", "900\n"},
              {"memory/memory.stat", "hierarchical_memory_limit 800\ntotal_cache 500\ntotal_rss 100\n"}}) == 700);
  CHECK(left("0::/\n", kUnified, {{"memory.max", "900\n"}, {"memory.stat", "anon 150\nfile 600\nshmem 50\n"}}) == 700);
}

TEST_CASE("a quota of processor time is rounded up to cores", "[cgroups]") {
  const auto cores = [](const std::string& membership, const std::string& mounts, const Files& files) {
    return ask(cpu::cores_of_control_groups, membership, mounts, files);
  };
  CHECK_FALSE(cores("0::/\n", kUnified, {{"cpu.max", "max 100000\n"}}));
  CHECK(cores("0::/\n", kUnified, {{"cpu.max", "10000 100000\n"}}) == 1);
  CHECK(cores("0::/a/b\n", kUnified, {{"a/cpu.max", "125000 50000\n"}, {"a/b/cpu.max", "800000 100000\n"}}) == 3);
  for (const std::string quota : {"200000\n", "-1\n"}) {
    CHECK(cores("5:cpuset:/x\n3:cpu,cpuacct:/a\n0::/\n", kHybrid,
                {{"cpu,cpuacct/a/cpu.cfs_quota_us", quota}, {"cpu,cpuacct/a/cpu.cfs_period_us", "100000\n"}})
              .value_or(0) == (quota == "-1\n" ? 0 : 2));
  }
}

}  // namespace
}  // namespace warplog::test
