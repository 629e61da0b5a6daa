#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/system/library_support.hpp"
#include "tests/system/process.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

TEST_CASE("--show dependencies needs no device, facts or library", "[drawings][command]") {
  const ScratchDirectory directory;
  directory.write("p.dl", R"(.functor weigh(x: number): number
.decl edge, path, gap(x: number, y: number)
.input edge
.comp Tally { .decl node(n: number) }
.init graph = Tally
.output graph.node
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).
gap(x, y) :- path(x, y), !edge(x, y).
graph.node(@weigh(n)) :- n = count : gap(_, _).
)");
  for (const char* mode : {"dependencies", "precedence-graph", "scc-graph"}) {
    const Finished finished = run_warplog(directory.path(), {"--show", mode, "--device", "gpu", "-lnone", "p.dl"});
    INFO(finished.err);
    REQUIRE(finished.exit_status == 0);
    CHECK_THAT(finished.out, StartsWith("digraph"));
    for (const char* part :
         {"\"stratum 1\";\n    \"edge\" [shape=cylinder];", "\"stratum 4\";\n    \"graph.node\" [peripheries=2];",
          R"("path" -> "path";)", R"("edge" -> "gap" [label="not")", R"("gap" -> "graph.node" [label="aggregate")"})
      CHECK_THAT(finished.out, ContainsSubstring(part));
  }
}

Finished dump_graph(const ScratchDirectory& directory, std::vector<std::string> arguments) {
  directory.write("p.dl", std::string(kClosure) + "edge(1, 2). edge(2, 3).\n.printsize path\n");
  arguments.insert(arguments.end(), {"--dump-graph", "g.dot", "p.dl"});
  return run_warplog(directory.path(), arguments);
}

TEST_CASE("the CPU has no graph, but still writes the outputs", "[drawings][command]") {
  const ScratchDirectory directory;
  const Finished finished = dump_graph(directory, {"--device", "cpu"});
  CHECK(finished.exit_status == 1);
  CHECK(finished.out == "path\t3\n");
  CHECK_THAT(finished.err, ContainsSubstring("there is no CUDA graph"));
  CHECK_FALSE(std::filesystem::exists(directory.path() / "g.dot"));
  CHECK_THROWS_AS(Database(kClosure, {.device = Device::Cpu}).graph_dot(), UsageError);
}

TEST_CASE("an unknown flag for the graph is wrong usage", "[drawings][command]") {
  const Finished finished = dump_graph({}, {"--dump-graph-flags", "handles,colour"});
  CHECK(finished.exit_status == 2);
  CHECK_THAT(finished.err, ContainsSubstring("conditional-params, found colour"));
}

TEST_CASE("--dump-graph waits for the GPU, and shows the WHILE node", "[drawings][gpu]") {
  skip_without_gpu();
  const ScratchDirectory directory;
  REQUIRE(dump_graph(directory, {"--dump-graph-flags", "conditional-params,kernel-params"}).exit_status == 0);
  CHECK_THAT(read_file(directory.path() / "g.dot"), ContainsSubstring("digraph") && ContainsSubstring("WHILE"));
}

TEST_CASE("a graph can be drawn before any run, and flags add to it", "[drawings][gpu]") {
  Database database(kClosure, {.device = gpu()});
  const std::string plain = database.graph_dot();
  CHECK_THAT(plain, ContainsSubstring("steer"));
  CHECK(database.graph_dot(GraphFlags::Verbose).size() > plain.size());
}

}  // namespace
}  // namespace warplog::test
