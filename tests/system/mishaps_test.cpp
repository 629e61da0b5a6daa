// What the command does when its surroundings fail it.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string kManyRows = ".decl n(x: number)\n.output n\nn(x) :- x = range(0, 300000).\n";
const std::string kEndless = ".decl n(x: number)\n.output n\nn(0).\nn(x + 1) :- n(x).\n";

TEST_CASE("an output that cannot be written is reported before evaluating", "[mishaps]") {
  const ScratchDirectory directory;
  directory.write("endless.dl", kEndless);
  directory.write("out/n.csv/in-the-way", "");
  directory.write("nested.dl", kEndless + ".output n(filename=\"missing/n.csv\")\n");
  for (const char* const flags : {"-D /proc endless.dl", "-D out endless.dl", "nested.dl"}) {
    const Finished finished = run_script(directory.path(), std::string("warplog --device cpu --timeout 9 ") + flags);
    CHECK(finished.exit_status == 1);
    CHECK_THAT(finished.err, ContainsSubstring("cannot write") && ContainsSubstring("n.csv"));
  }
}

TEST_CASE("a disk that fills up leaves the earlier file whole, also behind a link", "[mishaps]") {
  const ScratchDirectory directory;
  directory.write("p.dl", kManyRows);
  directory.write("kept/n.csv", "earlier\n");
  std::filesystem::create_symlink("kept/n.csv", directory.path() / "n.csv");
  const Finished finished = run_script(directory.path(), "ulimit -f 100; warplog --device cpu p.dl");
  CHECK(finished.exit_status == 1);
  CHECK_THAT(finished.err, ContainsSubstring("cannot write"));
  CHECK(read_files(directory.path() / "kept") == Files{{"n.csv", "earlier\n"}});

  CHECK(run_script(directory.path(), "warplog --device cpu p.dl").exit_status == 0);
  CHECK(std::filesystem::is_symlink(directory.path() / "n.csv"));
  CHECK(read_file(directory.path() / "kept/n.csv").ends_with("\n299999\n"));
}

TEST_CASE("a closed pipe ends the command quietly, and leaves nothing behind", "[mishaps]") {
  const ScratchDirectory directory;
  directory.write("p.dl", kManyRows + ".output n(IO=stdout)\n");
  for (const char* const trap : {"", "trap '' PIPE; "}) {
    const Finished finished = run_script(directory.path(), std::string(trap) + "warplog --device cpu p.dl | head -1");
    CHECK(finished.exit_status == 141);
    CHECK(finished.err.empty());
    CHECK(read_files(directory.path()).size() == 1);
  }
}

void check_progress(const std::string& device) {
  const ScratchDirectory directory;
  directory.write("p.dl", kEndless);
  Terminal terminal(directory.path(), {"--device", device, "p.dl"});
  CHECK_THAT(terminal.wait_for("MiB: n"),
             ContainsSubstring("stratum 1/1, round ") && !ContainsSubstring("round 1,") && ContainsSubstring("rows/s"));
  terminal.type("\003");
  CHECK_THAT(terminal.wait_for("p.dl:4"), ContainsSubstring("\r\033[Kwarplog: cancelled: n has"));
  CHECK(terminal.wait_for_exit() == 130);
  CHECK(read_files(directory.path()).size() == 1);
}

TEST_CASE("a long run shows progress on a terminal, until Ctrl-C", "[mishaps]") { check_progress("cpu"); }
TEST_CASE("a long run on the GPU shows progress on a terminal, until Ctrl-C", "[mishaps][gpu]") {
  skip_without_gpu();
  check_progress("gpu");
}

TEST_CASE("no progress is drawn into a pipe", "[mishaps]") {
  const ScratchDirectory directory;
  directory.write("p.dl", kEndless);
  const Finished finished = run_script(directory.path(), "warplog --device cpu --timeout 2.3 p.dl 2>&1 | cat");
  CHECK(finished.out.starts_with("warplog: out of time"));
}

TEST_CASE("--device auto says why it takes the CPU", "[mishaps]") {
  const ScratchDirectory directory;
  directory.write("p.dl", kManyRows);
  const Finished finished = run_warplog(directory.path(), {"p.dl"}, {"CUDA_VISIBLE_DEVICES="});
  CHECK(finished.exit_status == 0);
  CHECK_THAT(finished.err, ContainsSubstring("running on the CPU, as ") && ContainsSubstring("no GPU"));
}

TEST_CASE("--device auto moves wide work to the GPU, and keeps thin work on the CPU", "[mishaps][gpu]") {
  skip_without_gpu();
  const ScratchDirectory directory;
  directory.write("p.dl", ".decl n(x: number)\n.input n\n.output n\nn(x + 1) :- n(x).\n");
  directory.write("n.facts", "1\n");
  CHECK_THAT(run_warplog(directory.path(), {"-v", "--timeout", "2", "p.dl"}).err,
             ContainsSubstring("time_limit on the cpu"));
  directory.write(
      "p.dl",
      ".decl n, m(x: number)\n.output m\nn(x) :- x = range(0, 100000).\nm(x bxor y bxor z) :- n(x), n(y), n(z).\n");
  CHECK_THAT(run_warplog(directory.path(), {"-v", "--timeout", "4", "p.dl"}).err,
             ContainsSubstring("time_limit on the gpu"));
}

TEST_CASE("symbols that never stop growing meet the memory limit", "[mishaps]") {
  const ScratchDirectory directory;
  directory.write("p.dl", ".decl s(x: symbol)\n.output s\ns(\"a\").\ns(cat(x, x)) :- s(x).\n");
  const Finished finished = run_warplog(directory.path(), {"--device", "cpu", "--memory-limit", "50M", "p.dl"});
  CHECK(finished.exit_status == 3);
  CHECK_THAT(finished.err, ContainsSubstring("the limit is 50.0 MiB") && ContainsSubstring("p.dl:4"));
}

}  // namespace
}  // namespace warplog::test
