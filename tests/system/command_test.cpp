#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "tests/system/process.hpp"
#include "tests/system/support.hpp"

namespace warplog::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using Words = std::vector<std::string>;

const std::string kPaths = "1\t2\n1\t3\n1\t10\n2\t3\n2\t10\n3\t10\n";
const Words kHideGpus{"CUDA_VISIBLE_DEVICES="};

/// A directory with `paths.dl` and its facts, in which the command runs.
class Workspace : public ScratchDirectory {
 public:
  Workspace() {
    write("paths.dl",
          ".decl edge(from: number, to: number)\n.input edge\n"
          ".decl path(from: number, to: number)\n.output path\n.printsize path\n"
          "path(x, y) :- edge(x, y).\npath(x, z) :- path(x, y), edge(y, z).\n");
    write("edge.facts", "3\t10\n1\t2\n2\t3\n");
  }

  [[nodiscard]] Finished run(Words arguments, const std::string& device = "cpu") const {
    arguments.insert(arguments.end(), {"--device", device, "--receipt", "receipt.json"});
    return run_warplog(path(), arguments);
  }

  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path() / name); }
  [[nodiscard]] bool has(const std::string& name) const { return fs::exists(path() / name); }
  [[nodiscard]] nlohmann::json receipt() const { return nlohmann::json::parse(read("receipt.json")); }
  [[nodiscard]] std::string receipt_text(const std::string& key) const { return receipt().at(key); }
  [[nodiscard]] int receipt_count(const std::string& key) const { return receipt().at(key); }
};

void check_success(const Finished& finished) {
  INFO(finished.err);
  REQUIRE(finished.exit_status == 0);
  CHECK(finished.err.empty());
}

void check_receipt(const std::string& device) {
  const Workspace workspace;
  check_success(workspace.run({"paths.dl"}, device));
  CHECK(workspace.receipt_text("status") == "converged");
  CHECK(workspace.receipt_text("device") == device);
  CHECK(workspace.receipt_count("launches") >= 1);

  const nlohmann::json receipt = workspace.receipt();
  CHECK(receipt.at("peak_bytes").get<double>() > 0);
  for (const char* phase : {"compile", "load", "evaluate", "write"})
    CHECK(receipt.at("seconds").at(phase).get<double>() > 0);
  int rounds = 0;
  for (const nlohmann::json& stratum : receipt.at("strata")) rounds += stratum.at("rounds").get<int>();
  CHECK(rounds >= 3);
  CHECK(workspace.receipt_count("iterations") == rounds);
  CHECK(receipt.at("strata").back().at("relations").get<Words>() == Words{"path"});
}

void check_iteration_limit(const std::string& device) {
  const Workspace workspace;
  check_success(workspace.run({"paths.dl"}, device));
  const int needed = workspace.receipt_count("iterations");
  check_success(workspace.run({"--max-iterations", std::to_string(needed), "paths.dl"}, device));

  workspace.write("path.csv", "earlier\n");
  const Finished finished = workspace.run({"--max-iterations", std::to_string(needed - 1), "paths.dl"}, device);
  CHECK(finished.exit_status == 3);
  CHECK(finished.out.empty());
  CHECK_THAT(finished.err, StartsWith("warplog: "));
  CHECK(workspace.read("path.csv") == "earlier\n");
  CHECK(workspace.receipt_text("status") == "iteration_limit");
  CHECK(workspace.receipt_count("iterations") == needed - 1);
}

/// A graph of 600 nodes whose closure has 179,700 rows: enough for threads to race and for storage to grow.
void check_large_closure(const Words& flags, const std::string& device) {
  constexpr int kNodes = 600;
  std::string edges;
  std::string paths;
  for (int from = 0; from < kNodes; ++from) {
    for (int to = from + 1; to < kNodes; ++to) {
      const std::string row = std::to_string(from) + "\t" + std::to_string(to) + "\n";
      paths += row;
      if (to == from + 1 || (from * 31 + to) % 97 == 0) edges += row;
    }
  }
  const Workspace workspace;
  workspace.write("edge.facts", edges);
  Words arguments = flags;
  arguments.emplace_back("paths.dl");
  const Finished finished = workspace.run(arguments, device);
  check_success(finished);
  CHECK(finished.out == "path\t179700\n");
  const bool same = workspace.read("path.csv") == paths;
  CHECK(same);
}

void check_examples(const std::string& device) {
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute("examples"))) {
    if (!fs::exists(entry.path() / "expected")) continue;
    const fs::path& example = entry.path();
    INFO(example);
    const ScratchDirectory outputs;
    const std::string program = example / example.filename().replace_extension(".dl");
    check_success(run_warplog(outputs.path(), {"--device", device, "-F", example, program}));
    CHECK(read_files(outputs.path()) == read_files(example / "expected"));
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("facts and outputs are in the working directory by default", "[command]") {
  const Workspace workspace;
  const Finished finished = run_warplog(workspace.path(), {"-w", "paths.dl"}, kHideGpus);
  check_success(finished);
  CHECK(finished.out == "path\t6\n");
  CHECK(workspace.read("path.csv") == kPaths);
}

TEST_CASE("-F and -D name other directories", "[command]") {
  const Workspace workspace;
  workspace.write("in/edge.facts", "5\t6\n");
  workspace.write("out/path.csv", "earlier\n");
  check_success(workspace.run({"-Fin", "-D", "out", "paths.dl"}));
  CHECK(read_files(workspace.path() / "out") == Files{{"path.csv", "5\t6\n"}});
  CHECK_FALSE(workspace.has("path.csv"));
}

TEST_CASE("-D - prints the rows as Soufflé does", "[command]") {
  const Workspace workspace;
  const Finished finished = workspace.run({"-D", "-", "paths.dl"});
  check_success(finished);
  CHECK(finished.out == "---------------\npath\nfrom\tto\n===============\n" + kPaths + "===============\npath\t6\n");
  CHECK_FALSE(workspace.has("path.csv"));
}

TEST_CASE("--show plan prints the plan instead of the outputs", "[command]") {
  const Workspace workspace;
  const Finished finished = workspace.run({"--show", "plan", "paths.dl"});
  check_success(finished);
  CHECK_THAT(finished.out, StartsWith("stratum path: ") && ContainsSubstring("edge") && !ContainsSubstring("path\t6"));
  CHECK_FALSE(workspace.has("path.csv"));
}

TEST_CASE("--help and --version need no program", "[command]") {
  const Finished help = run_warplog(".", {"--help"});
  check_success(help);
  for (const char* part : {"-F", "-D", "-j", "--device", "--max-iterations", "--receipt", "--show", "Exit status"}) {
    CHECK_THAT(help.out, ContainsSubstring(part));
  }
  const Finished version = run_warplog(".", {"--version"});
  check_success(version);
  CHECK_THAT(version.out, Catch::Matchers::Matches("warplog [0-9]+\\.[0-9]+\\.[0-9]+ .*\n"));
}

TEST_CASE("wrong usage ends with status 2 and names the fault", "[command]") {
  const Workspace workspace;
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{"--check"}, "program.dl"},
      {{"-t", "sometimes", "paths.dl"}, "expected none, explain or explore"},
      {{"paths.dl", "other.dl"}, "other.dl"},
      {{"--frobnicate", "paths.dl"}, "--frobnicate"},
      {{"--device", "tpu", "paths.dl"}, "expected auto, gpu or cpu"},
      {{"--show", "everything", "paths.dl"}, "expected plan"},
      {{"-j", "many", "paths.dl"}, "--jobs"},
      {{"--max-iterations", "-1", "paths.dl"}, "--max-iterations"},
      {{"--max-iterations", "99999999999999999999", "paths.dl"}, "--max-iterations"},
      {{"paths.dl", "-F"}, "--fact-dir"},
      {{"--gpu", "-1", "paths.dl"}, "--gpu"},
      {{"--lib=m", "paths.dl"}, "--lib is ambiguous: it may be --libraries or --library-dir"},
  };
  for (const auto& [arguments, fault] : mistakes) {
    const Finished finished = run_warplog(workspace.path(), arguments);
    CHECK_THAT(finished.err, ContainsSubstring(fault) && ContainsSubstring("--help"));
    CHECK(finished.exit_status == 2);
    CHECK(finished.out.empty());
  }
}

TEST_CASE("long flags may be cut short, but their values are left alone", "[command]") {
  const Workspace workspace;
  fs::create_directory(workspace.path() / "--out");
  for (Words words : {Words{"--out", "--out"}, Words{"--outp=--out"}, Words{"-wD", "--out"}, Words{"-D--out"}}) {
    // --profile is whole, though --profile-frequency begins with it.
    words.insert(words.end(), {"--job=1", "--no-w", "--profile", "profile.json", "--gp", "0", "paths.dl"});
    check_success(workspace.run(words));
    CHECK(fs::remove(workspace.path() / "--out/path.csv"));
    CHECK(fs::remove(workspace.path() / "profile.json"));
  }
}

TEST_CASE("--gpu names the GPU to open", "[command][gpu]") {
  skip_without_gpu();
  const Workspace workspace;
  check_success(workspace.run({"--gpu", "0", "paths.dl"}, "gpu"));
  const Finished finished = workspace.run({"--gpu", "999", "paths.dl"}, "gpu");
  CHECK(finished.exit_status == 1);
  CHECK_THAT(finished.err, ContainsSubstring("999"));
}

TEST_CASE("an error ends with status 1, a message, a receipt and no output", "[command]") {
  const Workspace workspace;
  Words arguments{"paths.dl"};
  std::string prefix;  // Of a message that names no file.
  std::string start;
  std::string status = "error";
  SECTION("a missing program") {
    arguments = {"absent.dl"};
    start = "absent.dl: error: ";
  }
  SECTION("a misspelt relation") {
    workspace.write("paths.dl", ".decl path(x: number)\n.output path\npath(x) :- paht(x).\n");
    start = "paths.dl:3:12: error: ";
  }
  SECTION("a missing fact file") {
    arguments = {"-F", "absent", "paths.dl"};
    start = "absent/edge.facts: error: cannot read the facts of edge: No such file or directory";
  }
  SECTION("a bad fact that is not UTF-8") {
    workspace.write("edge.facts", "1\t2\n2\tdr\xE9i\n");
    start = "./edge.facts:2: error: column 2 (to) of edge: expected a number";
  }
  SECTION("a missing output directory") {
    arguments = {"-D", "absent", "paths.dl"};
    prefix = "warplog: ";
    start = "the output directory absent does not exist";
  }
  SECTION("a division by zero") {
    workspace.write("paths.dl", ".decl path(x: number)\n.output path\npath(0).\npath(1 / x) :- path(x).\n");
    start = "paths.dl:4:";
    status = "arithmetic_error";
  }
  const Finished finished = workspace.run(arguments);
  CHECK(finished.exit_status == 1);
  CHECK_THAT(finished.err, StartsWith(prefix + start));
  CHECK(finished.out.empty());
  CHECK_FALSE(workspace.has("path.csv"));
  CHECK(workspace.receipt_text("status") == status);
  CHECK_THAT(workspace.receipt_text("message"), ContainsSubstring(start));
}

TEST_CASE("Soufflé's flags for tuning change nothing", "[command]") {
  const Workspace workspace;
  check_success(workspace.run({"-c", "-jauto", "-m*", "-z", "A,B", "--auto-schedule=p.log", "-p", "p.log", "-tnone",
                               "--legacy", "--magic-transform-exclude=path", "paths.dl"}));
  CHECK(workspace.read("path.csv") == kPaths);
}

TEST_CASE("SWIG bindings are refused in one line", "[command]") {
  const Finished finished = run_warplog(".", {"-s", "python", "paths.dl"});
  CHECK(finished.exit_status == 2);
  CHECK_THAT(finished.err, Catch::Matchers::Matches("warplog: -s makes SWIG bindings.*\n"));
}

TEST_CASE("--check reads no facts and writes no outputs", "[command]") {
  const Workspace workspace;
  check_success(workspace.run({"--check", "-F", "absent", "paths.dl"}, "gpu"));
  CHECK(workspace.receipt_text("status") == "checked");
  CHECK_FALSE(workspace.has("path.csv"));
  workspace.write("paths.dl", ".decl a(x: number)\na(x).\n");
  CHECK(workspace.run({"--check", "paths.dl"}).exit_status == 1);
}

TEST_CASE("-M and -I reach the preprocessor, which no shell runs", "[command]") {
  const Workspace workspace;
  workspace.write("a $(b); c/lib.dl", ".decl n(x: number)\n.output n\n");
  workspace.write("main.dl", "#include \"lib.dl\"\nn(A). n(B). n(C).\n");
  const Words flags{"-MA=7 B", "--macro=C=9", "-I", "a $(b); c", "main.dl"};
  check_success(workspace.run(flags));
  CHECK(workspace.read("n.csv") == "1\n7\n9\n");

  workspace.write("cpp.sh", "printf '%s\\n' \"$@\" > words; echo '.decl n(x: number) .output n n(5).'\n");
  Words external = flags;
  external.emplace_back("--preprocessor=sh cpp.sh 'two words' >no");
  check_success(workspace.run(external));
  CHECK(workspace.read("n.csv") == "5\n");
  CHECK(workspace.read("words") ==
        "two words\n>no\n-I\n.\n-I\na $(b); c\n-DA=7\n-DB\n-DC=9\n-DRAM_DOMAIN_SIZE=64\nmain.dl\n");

  CHECK_THAT(workspace.run({"--preprocessor=false", "main.dl"}).err, ContainsSubstring("preprocessor 'false' failed"));
  CHECK_THAT(workspace.run({"--preprocessor=./absent", "main.dl"}).err, ContainsSubstring("./absent: No such file"));
  CHECK_THAT(workspace.run({"--no-preprocessor", "main.dl"}).err, StartsWith("main.dl:1:1: error: "));
}

TEST_CASE("pragmas name the directories unless flags do", "[command]") {
  const Workspace workspace;
  workspace.write("paths.dl", workspace.read("paths.dl") + ".pragma \"fact-dir\" \"in\"\n");
  workspace.write("in/edge.facts", "5\t6\n");
  check_success(workspace.run({"-P", "output-dir:in", "paths.dl"}));
  CHECK(workspace.read("in/path.csv") == "5\t6\n");
  check_success(workspace.run({"-F.", "paths.dl"}));
  CHECK(workspace.read("path.csv") == kPaths);
}

TEST_CASE("-w, -W and --wno choose the warnings", "[command]") {
  const Workspace workspace;
  workspace.write("p.dl", ".decl a, b(x: number)\n.output b\nb(1) :- a(x).\n");
  const auto singleton = ContainsSubstring("[var-appears-once]");
  const auto empty = ContainsSubstring("[no-rules-nor-facts]");
  CHECK_THAT(workspace.run({"p.dl"}).err, singleton && empty);
  CHECK_THAT(workspace.run({"--wno=var-appears-once", "p.dl"}).err, !singleton && empty);
  CHECK_THAT(workspace.run({"-Wvar-appears-once", "-w", "p.dl"}).err, singleton && !empty);
  check_success(workspace.run({"-w", "p.dl"}));
  CHECK(workspace.run({"--wno=typo", "p.dl"}).exit_status == 2);
}

TEST_CASE("-v says what the run took", "[command]") {
  const Finished finished = Workspace().run({"-v", "paths.dl"});
  CHECK_THAT(finished.err, StartsWith("warplog: converged on the cpu") && ContainsSubstring("evaluate"));
  CHECK(finished.out == "path\t6\n");
}

TEST_CASE("a receipt that cannot be written is an error", "[command]") {
  const Workspace workspace;
  const Finished finished =
      run_warplog(workspace.path(), {"--device", "cpu", "--receipt", "absent/r.json", "paths.dl"});
  CHECK(finished.exit_status == 1);
  CHECK_THAT(finished.err, StartsWith("warplog: cannot write absent/r.json"));
}

TEST_CASE("without a GPU, auto takes the CPU and gpu refuses", "[command]") {
  const Workspace workspace;
  const Finished refused = run_warplog(workspace.path(), {"--device", "gpu", "paths.dl"}, kHideGpus);
  CHECK(refused.exit_status == 1);
  CHECK_THAT(refused.err, ContainsSubstring("GPU") || ContainsSubstring("CUDA"));
  CHECK_FALSE(workspace.has("path.csv"));

  check_success(run_warplog(workspace.path(), {"-w", "--receipt", "receipt.json", "paths.dl"}, kHideGpus));
  CHECK(workspace.receipt_text("device") == "cpu");
}

TEST_CASE("the receipt tells of a run on the CPU", "[command]") { check_receipt("cpu"); }

TEST_CASE("--max-iterations stops the CPU at that very round", "[command]") { check_iteration_limit("cpu"); }

TEST_CASE("any number of threads writes the same sorted bytes", "[command]") {
  for (const char* threads : {"1", "5", "auto"}) check_large_closure({"-j", threads}, "cpu");
}

TEST_CASE("the examples give their expected outputs on the CPU", "[command][examples]") { check_examples("cpu"); }

TEST_CASE("the receipt tells of a run on the GPU", "[command][gpu]") {
  skip_without_gpu();
  check_receipt("gpu");
}

TEST_CASE("--max-iterations stops the GPU at that very round", "[command][gpu]") {
  skip_without_gpu();
  check_iteration_limit("gpu");
}

TEST_CASE("the GPU writes the same sorted bytes", "[command][gpu]") {
  skip_without_gpu();
  check_large_closure({}, "gpu");
}

TEST_CASE("the examples give their expected outputs on the GPU", "[command][examples][gpu]") {
  skip_without_gpu();
  check_examples("gpu");
}

}  // namespace
}  // namespace warplog::test
