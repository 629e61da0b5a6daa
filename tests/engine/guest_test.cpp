// The GPU back end beside an application that uses CUDA itself.
#include <atomic>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <numeric>
#include <thread>

#include "gpu/device.hpp"
#include "gpu/driver.hpp"
#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using gpu::DriverFunction;
using relational::Backend;
using relational::Vector;

constexpr u64 kMebibyte = 1 << 20;

CUcontext current_context() {
  CUcontext context = nullptr;
  REQUIRE(DriverFunction<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent", 4000)(&context) == cudaSuccess);
  return context;
}

u64 free_bytes() {
  u64 free = 0;
  u64 total = 0;
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  return free;
}

u64 address_bytes() {
  u64 pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * 4096;
}

void check_closure(Backend& backend, u64 length = 300, const runtime::EvaluationOptions& options = {}) {
  Engine engine(backend, kClosure);
  engine.give("edge", chain(static_cast<Value>(length)));
  REQUIRE(engine.run(options).status == Status::Converged);
  CHECK(engine.rows("path").size() == length * (length + 1));
}

TEST_CASE("another context may be current, and stays so", "[gpu]") {
  std::unique_ptr<Backend> earlier = gpu_or_skip();
  CUcontext theirs = nullptr;
  REQUIRE(DriverFunction<PFN_cuCtxCreate_v3020>("cuCtxCreate", 3020)(&theirs, 0U, 0) == cudaSuccess);
  std::unique_ptr<Backend> later = runtime::open_gpu();
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);
  for (std::unique_ptr<Backend>* backend : {&earlier, &later}) {
    (*backend)->follow(stream);
    (*backend)->follow(nullptr);
    check_closure(**backend, 3000);
    std::shared_ptr<void> detached = (*backend)->allocate_detached(8);
    CHECK(current_context() == theirs);
    backend->reset();
    detached.reset();
    CHECK(current_context() == theirs);
  }
  CHECK(DriverFunction<PFN_cuCtxDestroy_v4000>("cuCtxDestroy", 4000)(theirs) == cudaSuccess);
  check_closure(*runtime::open_gpu());
}

TEST_CASE("a thread without a context is left without one", "[gpu]") {
  gpu_or_skip();
  std::jthread([] {
    check_closure(*runtime::open_gpu());
    CHECK(current_context() == nullptr);
  }).join();
}

TEST_CASE("a GPU that is not there is named", "[gpu]") {
  gpu_or_skip();
  CHECK_THROWS_WITH(runtime::open_gpu(99), Catch::Matchers::ContainsSubstring("there is no GPU 99"));
  CHECK_THROWS_AS(runtime::open_gpu(-1), relational::DeviceUnavailable);
}

TEST_CASE("another thread may wait for the whole device at any time", "[gpu]") {
  const auto kept_open = gpu_or_skip();
  std::atomic<int> failures = 0;
  {
    const std::jthread waiter([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) failures += cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
    });
    for (int graph = 0; graph < 100; ++graph) check_closure(*runtime::open_gpu(), 10);
  }
  CHECK(failures == 0);
}

TEST_CASE("a run does not spoil the application's stream capture", "[gpu]") {
  const auto backend = gpu_or_skip();
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  std::jthread([&] { check_closure(*backend, 3000); }).join();
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

TEST_CASE("blocks and databases take addresses in proportion to their memory", "[gpu]") {
  const auto first = gpu_or_skip();
  const u64 before = address_bytes();
  std::vector<std::unique_ptr<Backend>> backends;
  std::vector<relational::Buffer> blocks;
  for (int number = 0; number < 50; ++number)
    blocks.push_back(backends.emplace_back(runtime::open_gpu())->pool().allocate(32 * kMebibyte));
  CHECK(address_bytes() - before < 64 * blocks.size() * blocks.front().bytes());
}

TEST_CASE("a block that outgrows its addresses keeps its contents, and is not copied", "[gpu]") {
  const auto backend = gpu_or_skip();
  std::vector<u64> values(32 * kMebibyte / sizeof(u64));
  std::iota(values.begin(), values.end(), 0);
  auto tensor = Vector<u64>::from_host(*backend, values);
  const u64* const address = tensor.data();
  tensor.grow(2 * values.size(), values.size());
  backend->upload(tensor.data() + values.size(), values.data(), 32 * kMebibyte);
  tensor.grow(40 * values.size(), 2 * values.size());
  CHECK(tensor.data() != address);
  CHECK(backend->pool().peak() < 41 * (32 * kMebibyte));
  std::vector<u64> kept(values.size());
  for (const u64 first : {u64{0}, values.size()}) {
    backend->download(kept.data(), tensor.data() + first, 32 * kMebibyte);
    CHECK((kept == values));
  }
}

TEST_CASE("the budget follows what the application takes and frees", "[gpu]") {
  const auto earlier = gpu_or_skip();
  void* theirs = nullptr;
  REQUIRE(cudaMalloc(&theirs, free_bytes() - 1024 * kMebibyte) == cudaSuccess);
  const auto later = runtime::open_gpu();
  check_closure(*earlier);
  CHECK(earlier->pool().available() < 2048 * kMebibyte);
  CHECK_THROWS_AS(later->pool().allocate(2048 * kMebibyte), relational::OutOfMemory);
  REQUIRE(cudaFree(theirs) == cudaSuccess);
  CHECK_NOTHROW(later->pool().allocate(2048 * kMebibyte));
}

TEST_CASE("the host's memory counts against a GPU's limit, but not against its budget", "[gpu]") {
  const auto backend = gpu_or_skip();
  relational::Pool& pool = backend->pool();
  const u64 available = pool.available();
  pool.charge(2 * available);
  CHECK(pool.available() == available);
  pool.set_limit(3 * available);
  CHECK_THROWS_AS(pool.charge(4 * available), relational::OutOfMemory);
}

TEST_CASE("memory that is no longer needed goes back to the device", "[gpu]") {
  const auto backend = gpu_or_skip();
  const u64 before = free_bytes();
  std::vector<relational::Buffer> blocks(128);
  for (relational::Buffer& block : blocks) block = backend->allocate_zeroed(16 * kMebibyte);
  CHECK(free_bytes() < before - 1024 * kMebibyte);
  blocks.clear();
  backend->trim();
  CHECK(free_bytes() > before - 256 * kMebibyte);
}

void check_yielding(Backend& backend) {
  const auto launches = [&](const char* program, u64 nanoseconds, u64 rows) {
    Engine engine(backend, program);
    const runtime::Evaluation evaluation = engine.run({.tuning = {.launch_time_limit = nanoseconds}});
    CHECK(engine.size("r") == rows);
    return evaluation.launches;
  };
  const char* const many_rounds = ".decl r(x: number) r(0). r(x + 1) :- r(x), x < 499.";
  CHECK(launches(many_rounds, 0, 500) < 50);
  CHECK(launches(many_rounds, 1, 500) >= 500);
  const char* const one_round = ".decl r(x: number) r(x * x % 1) :- x = range(0, 20000000).";
  CHECK(launches(one_round, 1, 1) > launches(one_round, 0, 1));
}

TEST_CASE("a launch yields at its time limit, and no work is lost") { check_yielding(*runtime::open_cpu(1)); }
TEST_CASE("the graph is left at its time limit, and no work is lost", "[gpu]") { check_yielding(*gpu_or_skip()); }

}  // namespace
}  // namespace warplog::test
