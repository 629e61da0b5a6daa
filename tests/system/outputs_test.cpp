// How the command replaces files.
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

const std::string kOneRow = ".decl r(x: number)\nr(1).\n";

class Outputs : public ScratchDirectory {
 public:
  /// What a script prints, in which `run` is the command on p.dl.
  [[nodiscard]] std::string shell(const std::string& script) const {
    const Finished finished = run_script(path(), "run() { warplog --device cpu \"$@\" p.dl; }\n" + script);
    INFO(finished.err);
    CHECK(finished.exit_status == 0);
    return finished.out;
  }
};

TEST_CASE_METHOD(Outputs, "a replaced file keeps its mode and its hard links", "[outputs]") {
  write("p.dl", kOneRow + ".output r .output r(IO=jsonfile) .output r(compress=true)");
  const std::string file = GENERATE("r.csv", "r.json", "r.csv.gz", "receipt");
  INFO(file);
  const std::string start = "umask 022; f=" + file + "; seq 5000 > $f; ";
  CHECK(shell(start + "chmod 600 $f; run --receipt receipt; stat -c %a $f") == "600\n");
  CHECK(shell(start + "ln $f other; run --receipt receipt; cmp $f other && stat -c %h $f") == "2\n");
  CHECK(read_file(path() / "other").find("\n4999\n") == std::string::npos);
  CHECK(shell("umask 027; rm " + file + "; run --receipt receipt; stat -c %a " + file) == "640\n");
}

TEST_CASE_METHOD(Outputs, "a read-only file with hard links is replaced", "[outputs]") {
  write("p.dl", kOneRow + ".output r");
  // Root could write it.
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override " : "";
  if (shell(as_user + "echo able") != "able\n") SKIP("root cannot give up its rights here");
  CHECK(shell("echo earlier > r.csv; ln r.csv other; chmod 444 r.csv; " + as_user +
              "warplog --device cpu p.dl; cat r.csv other") == "1\nearlier\n");
}

TEST_CASE_METHOD(Outputs, "an import tells of a row that it skips, and skips none of an export", "[outputs]") {
  const std::string start = ".decl n, m(name: symbol)\nn(\"name\"). n(\"zed\").\n";
  const std::string import = ".import m n.tsv\n?- m(x).\n";
  write("trip", start + ".export n n.tsv\n" + import);
  CHECK(shell("warplog --device cpu < trip 2> errors; ! grep warning errors") == "name\nzed\n");
  write("trip", start + "n(\"\").\n.export n n.tsv\n" + import);
  CHECK(shell("warplog --device cpu < trip 2> errors") == "\nname\nzed\n");
  write("n.tsv", "name\nzed\n");
  write("trip", start + import);
  CHECK(shell("warplog --device cpu < trip 2> errors; grep -c 'warning.*to keep it' errors") == "zed\n1\n");
}

TEST_CASE_METHOD(Outputs, "a replaced file keeps its owner", "[outputs]") {
  write("p.dl", kOneRow + ".output r");
  write("r.csv", "earlier\n");
  if (chown((path() / "r.csv").c_str(), 1234, 5678) != 0) SKIP("only root can give a file away");
  CHECK(shell("run; stat -c %u:%g r.csv; cat r.csv") == "1234:5678\n1\n");
}

TEST_CASE_METHOD(Outputs, "a failed run leaves a file with hard links as it was", "[outputs]") {
  write("p.dl", kOneRow + R"(.output r .output r(filename="/dev/full"))");
  CHECK(shell("echo earlier > r.csv; ln r.csv other; run; echo $?; cat other; ls -A") ==
        "1\nearlier\nother\np.dl\nr.csv\n");
}

TEST_CASE_METHOD(Outputs, "files that bear the process id are left alone", "[outputs]") {
  write("p.dl", kOneRow + ".output r");
  CHECK(shell("(for n in 0 1; do echo theirs > .warplog-$BASHPID-$n.tmp; done; exec warplog --device cpu p.dl)\n"
              "cat .warplog-* r.csv") == "theirs\ntheirs\n1\n");
}

TEST_CASE_METHOD(Outputs, "an output to a descriptor goes where that stands", "[outputs]") {
  const std::string name = GENERATE("/dev/stdout", "/dev/stderr", "/dev/fd/3", "/proc/self/fd/1", "link");
  INFO(name);
  write("p.dl", kOneRow + ".printsize r .output r(filename=\"" + name + "\")");
  CHECK(shell("ln -s /dev/stdout link; { echo before; run; echo after; } > log 2>&1 3>&1; run >> log 2>&1 3>&1\n"
              "cat log") == "before\nr\t1\n1\nafter\nr\t1\n1\n");
}

TEST_CASE_METHOD(Outputs, "a receipt adds to standard output, and no input is written over", "[outputs]") {
  write("p.dl", kOneRow + ".printsize r");
  CHECK(shell("echo before > log; run --receipt /dev/stdout >> log; head -3 log") == "before\nr\t1\n{\n");
  CHECK(shell("echo kept > input; run --receipt /dev/stdin < input > /dev/null; echo $?; cat input") == "1\nkept\n");
}

/// The command waits at the pipe, which it overfills, with the outputs above it written.
const std::string kWaits = kOneRow + R"(.output r .output r(IO=sqlite)
.decl n(x: number) n(x) :- x = range(0, 100000). .output n(filename="pipe"))";

TEST_CASE_METHOD(Outputs, "a signal that comes while writing leaves the folder as it was", "[outputs]") {
  const auto [signal, status] = GENERATE(table<std::string, std::string>({{"TERM", "143"}, {"HUP", "129"}}));
  const std::string start = GENERATE("p.dl", "<<< '.load p.dl'");
  INFO(signal << ' ' << start);
  write("p.dl", kWaits);
  CHECK(shell("echo earlier > r.csv; mkfifo pipe; env --default-signal warplog --device cpu " + start +
              " & exec 3< pipe; read -u 3; kill -" + signal + " $!; wait $!; echo $?; ls -A; cat r.csv") ==
        status + "\np.dl\npipe\nr.csv\nearlier\n");
}

TEST_CASE_METHOD(Outputs, "an ignored SIGHUP stays ignored while writing", "[outputs]") {
  write("p.dl", kWaits);
  CHECK(shell("trap '' HUP; mkfifo pipe; warplog --device cpu p.dl & exec 3< pipe; read -u 3; kill -HUP $!\n"
              "tail -1 <&3; wait $!; echo $?; cat r.csv") == "99999\n0\n1\n");
}

}  // namespace
}  // namespace warplog::test
