#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/system/library_support.hpp"
#include "tests/system/process.hpp"

namespace warplog::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

constexpr const char* kMixed = R"(.decl edge, path, peer, hop(x: number, y: number)
.decl fanout(x: number, count_of_paths: number)
.decl walk(x: number, y: number, z: number)
.printsize path, peer, hop, fanout, walk
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), path(y, z).
peer(x, y) :- edge(p, x), edge(p, y), x != y.
peer(x, y) :- edge(a, x), peer(a, b), edge(b, y).
hop(x, y * 1000003) :- path(x, y), !edge(x, y).
fanout(x, n) :- edge(x, _), n = count : path(x, _).
walk(x, y, z) :- path(x, y), edge(y, z).
)";

Profile profile_of(Database& database, RunOptions options = {}) {
  options.profile = true;
  const Receipt receipt = database.run(options);
  INFO(receipt.message);
  REQUIRE(receipt.status == Status::Converged);
  REQUIRE(receipt.profile.has_value());
  CHECK(receipt.profile->launches.size() == receipt.launches);
  return *receipt.profile;
}

const Profile::Rule& rule_at(const Profile& profile, std::uint32_t line) {
  const auto found = std::ranges::find(profile.rules, line, &Profile::Rule::line);
  REQUIRE(found != profile.rules.end());
  return *found;
}

void check_totals(Device device) {
  Table edges;
  for (int node = 0; node < 150; ++node) edges.insert(edges.end(), {{node, node + 1}, {node, node + 2 + node % 7}});
  for (const NamedTuning& named : tunings()) {
    INFO(named.name);
    Database database(kMixed, {.device = device, .outputs_only = named.outputs_only});
    database.insert("edge", edges);
    const Profile profile = profile_of(database, {.tuning = &named.tuning});

    std::map<std::string, std::uint64_t> new_rows;
    double seconds = profile.unexplained_seconds;
    for (const Profile::Activity& activity : profile.activities) seconds += activity.seconds;
    for (const Profile::Rule& rule : profile.rules) {
      seconds += rule.seconds;
      CHECK(rule.new_rows + rule.duplicates <= rule.work);
      for (const Profile::Plan& plan : rule.plans) new_rows[plan.relation] += plan.new_rows;
    }
    CHECK(seconds == Catch::Approx(profile.seconds));
    CHECK(std::ranges::is_sorted(profile.rules, std::greater{}, &Profile::Rule::seconds));

    for (const char* name : {"edge", "path", "peer", "hop", "fanout", "walk"}) {
      INFO(name);
      const auto relation = std::ranges::find(profile.relations, name, &Profile::Relation::name);
      REQUIRE(relation != profile.relations.end());
      std::uint64_t in_deltas = 0;
      for (const Profile::Delta& delta : relation->deltas) in_deltas += delta.rows;
      CHECK(relation->rows > 0);
      CHECK(relation->bytes >= 4 * relation->rows);
      CHECK(new_rows[name] == relation->rows);
      CHECK(in_deltas == relation->rows);
      if (!named.outputs_only) CHECK(relation->rows == database[name].size());
    }
  }
}

/// On a ring of n nodes, each of the n * n paths meets one edge, and n of those matches are the edges again.
void check_exact_counts(Device device) {
  constexpr std::uint64_t kNodes = 100;
  Table ring = chain(kNodes - 1);
  ring.push_back({kNodes - 1, 0});
  for (const planner::Tuning& tuning :
       {planner::Tuning{}, planner::Tuning{.chains = false}, planner::Tuning{.chains = false, .sieves = false}}) {
    Database database(kClosure, {.device = device});
    database.insert("edge", ring);
    const Profile profile = profile_of(database, {.tuning = &tuning});
    const Profile::Rule& rule = rule_at(profile, 4);
    CHECK(rule.text == "path(x, z) :- path(x, y), edge(y, z).");
    CHECK(rule.work == 2 * kNodes * kNodes);
    CHECK(rule.new_rows == kNodes * kNodes - kNodes);
    CHECK(rule.duplicates == kNodes);
    const Profile::Step& expand = rule.plans.front().steps.at(1);
    CHECK(expand.rows == kNodes * kNodes);
    CHECK(expand.estimated_rows.value() == Catch::Approx(kNodes * kNodes).epsilon(0.5));

    const auto path = std::ranges::find(profile.relations, "path", &Profile::Relation::name);
    REQUIRE(path->deltas.size() == kNodes);
    for (std::uint64_t round = 0; round < kNodes; ++round) CHECK(path->deltas[round].round == round);
    CHECK(profile.launches.back().ending == "converged");
  }
}

TEST_CASE("a profile's rows and seconds add up", "[profile]") { check_totals(Device::Cpu); }
TEST_CASE("a profile's rows and seconds add up on the GPU", "[profile][gpu]") { check_totals(gpu()); }
TEST_CASE("chains, sieves and plain joins count alike", "[profile]") { check_exact_counts(Device::Cpu); }
TEST_CASE("chains, sieves and plain joins count alike on the GPU", "[profile][gpu]") { check_exact_counts(gpu()); }

TEST_CASE("a profile is of one run, and only comes when asked for", "[profile]") {
  Database database(kClosure, {.device = Device::Cpu});
  database.insert("edge", chain(50));
  CHECK_FALSE(converge(database).profile.has_value());
  CHECK(profile_of(database).rules.empty());

  database.insert("edge", {{50, 51}});
  const Profile update = profile_of(database);
  CHECK(rule_at(update, 4).new_rows == 50);
}

/// A directory with a program whose text needs escaping.
struct Sample : ScratchDirectory {
  Sample() {
    write("a&b.dl",
          ".decl count_up(n: number, tag: symbol)\n.printsize count_up\ncount_up(0, \"<script>\").\n"
          "count_up(n + 1, \"<script>\") :-\n  count_up(n, _), n < 9.  // to nine\n.decl other(n: number)\n");
  }

  [[nodiscard]] Finished run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"-w", "--device", "cpu", "a&b.dl"});
    return run_warplog(path(), arguments);
  }

  [[nodiscard]] nlohmann::json json(const std::string& name) const {
    return nlohmann::json::parse(read_file(path() / name));
  }
};

TEST_CASE("--profile writes a page that escapes the program's text", "[profile][command]") {
  const Sample sample;
  REQUIRE(sample.run({"--profile", "p.html"}).exit_status == 0);
  const std::string page = read_file(sample.path() / "p.html");
  CHECK_THAT(page, StartsWith("<!DOCTYPE html>") && ContainsSubstring("<svg") && ContainsSubstring("a&#38;b.dl:4"));
  CHECK_THAT(page,
             ContainsSubstring("&#60;script&#62;") && !ContainsSubstring("<script") && !ContainsSubstring("http"));
}

TEST_CASE("-p and its pragma write JSON under any other name", "[profile][command]") {
  const Sample sample;
  REQUIRE(sample.run({"-P", "profile:pragma.log"}).exit_status == 0);
  const nlohmann::json profile = sample.json("pragma.log");
  const auto rule = std::ranges::find_if(profile.at("rules"), [](const auto& each) { return each.at("line") == 4; });
  REQUIRE(rule != profile.at("rules").end());
  CHECK(rule->at("text") == "count_up(n + 1, \"<script>\") :- count_up(n, _), n < 9.");
  CHECK(rule->at("new_rows") == 9);

  REQUIRE(sample.run({"-P", "profile:loses.log", "-p", "wins.log"}).exit_status == 0);
  CHECK(sample.json("wins.log").at("status") == "converged");
  CHECK_FALSE(std::filesystem::exists(sample.path() / "loses.log"));
}

TEST_CASE("a profile tells rules on one line apart, and says which have several instances", "[profile]") {
  Database database(
      ".decl a, b(x: number) a(1). b(x) :- a(x). .comp C { .decl c(x: number) c(x) :- b(x). }\n"
      ".init i = C .init j = C .output i.c, j.c",
      {.device = Device::Cpu, .outputs_only = true});
  const Profile profile = profile_of(database);
  for (const char* const text : {"b(x) :- a(x).", "i.c(x) :- b(x).  // and 1 more from this place"})
    CHECK(std::ranges::count(profile.rules, text, &Profile::Rule::text) == 1);
}

TEST_CASE("no report replaces the program", "[profile][command]") {
  for (const char* const flag : {"-p", "--receipt", "--dump-graph"}) {
    const Sample sample;
    CHECK(sample.run({flag, "./a&b.dl"}).exit_status == 2);
    CHECK_THAT(read_file(sample.path() / "a&b.dl"), StartsWith(".decl"));
  }
}

TEST_CASE("a run that hits a limit still has its profile", "[profile][command]") {
  const Sample sample;
  REQUIRE(sample.run({"-p", "p.json", "--max-iterations", "3"}).exit_status == 3);
  CHECK(sample.json("p.json").at("launches").back().at("ending") == "iteration_limit");
  REQUIRE(sample.run({"-p", "p.json", "--memory-limit", "20k"}).exit_status == 3);
  CHECK(sample.json("p.json").at("status") == "memory_limit");
}

TEST_CASE("a profile that cannot be written is reported before evaluating", "[profile][command]") {
  const Finished finished = Sample().run({"-p", "missing/p.html"});
  CHECK(finished.exit_status == 1);
  CHECK(finished.out.empty());
  CHECK_THAT(finished.err, ContainsSubstring("cannot write missing/p.html"));
}

}  // namespace
}  // namespace warplog::test
