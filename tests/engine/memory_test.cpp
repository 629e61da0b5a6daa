#include <numeric>

#include "relational/tensor.hpp"
#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using relational::Backend;
using relational::Tensor;
using relational::TensorView;
using relational::Vector;

static_assert(!std::is_copy_constructible_v<Tensor<int>>);
static_assert(std::is_trivially_copyable_v<TensorView<int, 2>>);
static_assert(std::is_convertible_v<TensorView<int, 2>, TensorView<const int>>);
static_assert(!std::is_convertible_v<TensorView<int>, TensorView<int, 2>>);
static_assert(!std::is_convertible_v<TensorView<const int>, TensorView<int>>);
static_assert(!std::is_convertible_v<TensorView<int>, Tensor<int>>);

void check_copying(Backend& backend) {
  const std::vector<int> values{1, 2, 3, 4, 5, 6};
  const auto owner = Tensor<int, 2>::from_host(backend, values);
  const auto copy = Tensor<int, 2>::copy_of(backend, owner.view().slice(1, 2));
  CHECK(copy.to_host() == std::vector{3, 4, 5, 6});
  CHECK(copy.data() != owner.view().row(1));

  backend.pool().set_limit(backend.pool().used());
  CHECK_THROWS_AS((Tensor<int, 2>::copy_of(backend, owner.view())), relational::OutOfMemory);
  CHECK(owner.to_host() == values);
}

void check_growth(Backend& backend) {
  const u64 idle = backend.pool().used();
  std::vector<u64> values(1000);
  std::iota(values.begin(), values.end(), 0);
  {
    auto tensor = Vector<u64>::from_host(backend, values);
    // From a small block to a large one, and then in place.
    for (const u64 rows : {u64{5} << 20, u64{6} << 20, u64{20} << 20}) {
      tensor.grow(rows, values.size());
      std::vector<u64> kept(values.size());
      backend.download(kept.data(), tensor.data(), kept.size() * sizeof(u64));
      CHECK(kept == values);
    }
    CHECK(backend.pool().peak() < idle + (u64{21} << 20) * sizeof(u64));
  }
  CHECK(backend.pool().used() == idle);
}

void check_budget(Backend& backend) {
  Engine engine(backend, kClosure);
  engine.give("edge", chain(6000, Value{1} << 40));
  backend.pool().set_limit(u64{200} << 20);
  const runtime::Evaluation starved = engine.run({.tuning = {.sparseness = 1e30}});
  CHECK(starved.status == Status::MemoryLimit);
  CHECK(starved.message.find("path") != std::string::npos);
  CHECK(starved.peak_bytes <= u64{200} << 20);

  CHECK(engine.run({.max_rounds = 3}).status == Status::IterationLimit);
}

TEST_CASE("a view becomes an owner by a copy, which can fail") { check_copying(*runtime::open_cpu(1)); }
TEST_CASE("a view becomes an owner on the GPU by a copy, which can fail", "[gpu]") { check_copying(*gpu_or_skip()); }

TEST_CASE("a large tensor grows without a second copy") { check_growth(*runtime::open_cpu(1)); }
TEST_CASE("a large tensor grows on the GPU without a second copy", "[gpu]") { check_growth(*gpu_or_skip()); }

TEST_CASE("a run keeps to its memory budget and can be run again") { check_budget(*runtime::open_cpu(1)); }
TEST_CASE("a run keeps to the GPU's memory budget and can be run again", "[gpu]") { check_budget(*gpu_or_skip()); }

TEST_CASE("a hold keeps a buffer's memory until it is let go") {
  const auto backend = runtime::open_cpu(1);
  relational::Pool& pool = backend->pool();
  relational::Buffer buffer = pool.allocate(100);
  const auto* bytes = static_cast<const char*>(buffer.data());
  CHECK_FALSE(pool.hold(bytes + 100));

  relational::Pool::Hold hold = pool.hold(bytes + 99);
  buffer = {};
  CHECK(pool.used() == 100);
  hold.reset();
  CHECK(pool.used() == 0);
}

}  // namespace
}  // namespace warplog::test
