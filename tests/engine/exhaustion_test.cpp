// Runs out of memory at each allocation of a run in turn.
#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using relational::Backend;
using relational::u32;

/// Passes everything on, but takes the budget away at the n-th call that can allocate.
class Starving final : public Backend {
 public:
  Starving(Backend& real, u64 calls) : real_(real), calls_(calls) {}
  ~Starving() override { feed(); }

  [[nodiscard]] bool has_starved() const { return calls_ == 0; }
  void starve_after(u64 calls) { calls_ = calls; }
  void feed() { real_.pool().set_limit(~u64{0}); }

  relational::Pool& pool() override { return counted().pool(); }
  relational::Buffer allocate_zeroed(u64 bytes) override { return counted().allocate_zeroed(bytes); }
  void sort(relational::VectorView<relational::RowRef> list, const relational::RowOrder& order) override {
    counted().sort(list, order);
  }

  std::shared_ptr<void> allocate_detached(u64 bytes) override { return real_.allocate_detached(bytes); }
  void finish() override { real_.finish(); }
  void upload(void* to, const void* from, u64 bytes) override { real_.upload(to, from, bytes); }
  void download(void* to, const void* from, u64 bytes) override { real_.download(to, from, bytes); }
  void copy(void* to, const void* from, u64 bytes) override { real_.copy(to, from, bytes); }
  void run(const relational::Job& job) override { real_.run(job); }
  relational::Signals& signals() override { return real_.signals(); }
  relational::Mailbox& mailbox() override { return real_.mailbox(); }
  [[nodiscard]] u32 lanes() const override { return real_.lanes(); }
  relational::LaunchShape launch_shape(const relational::FrameShape& frame,
                                       relational::KernelVariant variant) override {
    return real_.launch_shape(frame, variant);
  }
  void launch(const relational::Loop& loop, std::span<const void* const> buffers,
              const std::function<void()>& serve) override {
    real_.launch(loop, buffers, serve);
  }

 private:
  Backend& counted() {
    if (calls_ > 0 && --calls_ == 0) real_.pool().set_limit(0);
    return real_;
  }

  Backend& real_;
  u64 calls_;
};

constexpr const char* kProgram = R"(
  .type List = [head: number, tail: List]
  .decl edge(x: number, y: number)  .decl walk(end: number, nodes: List)  .decl same(x: number, y: number) eqrel
  .decl best(x: number, cost: number) btree_delete  .decl result(name: symbol, total: number)
  edge(0, 1). edge(1, 2). edge(0, 2). edge(2, 3).
  walk(0, nil). walk(y, [x, rest]) :- walk(x, rest), edge(x, y).
  best(0, 0). best(y, c + 300) :- best(x, c), edge(x, y).  best(x, c) <= best(x, d) :- d < c.
  same(x, y) :- edge(x, y), x > 0.
  result(to_string(x), n) :- same(x, 3), walk(x, _), n = sum c : { best(y, c), y <= x }.
)";

/// Whether the run gave the answer. The only other way out is a clean report that memory ran short.
bool gives_answer(Engine& engine) {
  try {
    const runtime::Evaluation evaluation = engine.run({.tuning = {.initial_rows = 2}});
    if (evaluation.status == Status::MemoryLimit) return false;
    REQUIRE(evaluation.status == Status::Converged);
    const std::vector<Value> same = engine.rows("same");
    REQUIRE(same.size() == 18);
    const std::vector<Value> result = engine.rows("result");
    REQUIRE(std::vector{result.at(1), result.at(3), result.at(5)} == std::vector<Value>{300, 600, 1200});
    return true;
  } catch (const relational::OutOfMemory&) {
    return false;
  }
}

void fail_each_allocation(Backend& backend) {
  const u64 idle = backend.pool().used();
  u64 failures = 0;
  for (u64 call = 1, starved = 1; starved != 0; ++call) {
    INFO("call " << call);
    Starving starving(backend, call);
    try {
      Engine engine(starving, kProgram);
      if (!gives_answer(engine)) ++failures;
      starved = starving.has_starved() ? 1 : 0;
      starving.feed();
      // The facts have survived. Checking that every time would double the test.
      if (call % 16 == 0 && starved != 0) REQUIRE(gives_answer(engine));
    } catch (const relational::OutOfMemory&) {
      ++failures;
    }
    // Waiting for the device lets go of what its unfinished work holds.
    backend.finish();
    REQUIRE(backend.pool().used() == idle);
  }
  CHECK(failures > 100);
}

/// A change that fails is not made, and a run that fails keeps the facts.
void fail_each_allocation_of_update(Backend& backend) {
  const runtime::EvaluationOptions rederiving{.tuning = {.initial_rows = 2, .rows_worth_updating = 0, .patience = 1e9}};
  const u64 idle = backend.pool().used();
  u64 call = 1;
  for (bool starved = true; starved; ++call) {
    INFO("call " << call);
    {
      Starving starving(backend, 0);
      Engine engine(starving, kClosure, false);
      engine.give("edge", chain(4));
      REQUIRE(engine.run(rederiving).status == Status::Converged);
      starving.starve_after(call);
      u64 paths = 10;
      try {
        engine.withdraw("edge", {1, 2});
        paths = 4;
        engine.give("edge", {4, 500});
        paths = 7;
        const bool converged = engine.run(rederiving).status == Status::Converged;
        const u64 found = converged ? engine.rows("path").size() / 2 : paths;
        REQUIRE(found == paths);
      } catch (const relational::OutOfMemory&) {
        REQUIRE(starving.has_starved());
      }
      starved = starving.has_starved();
      starving.starve_after(0);
      starving.feed();
      REQUIRE(engine.run(rederiving).status == Status::Converged);
      REQUIRE(engine.rows("path").size() == 2 * paths);
    }
    backend.finish();
    REQUIRE(backend.pool().used() == idle);
  }
  CHECK(call > 100);
}

TEST_CASE("each allocation of an update can fail") { fail_each_allocation_of_update(*runtime::open_cpu(1)); }
TEST_CASE("each allocation of an update on the GPU can fail", "[gpu]") {
  fail_each_allocation_of_update(*gpu_or_skip());
}

TEST_CASE("each allocation can fail, and leaves the pool empty") { fail_each_allocation(*runtime::open_cpu(1)); }
TEST_CASE("each allocation on the GPU can fail, and leaves the pool empty", "[gpu]") {
  fail_each_allocation(*gpu_or_skip());
}

}  // namespace
}  // namespace warplog::test
