#include <array>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <stdexcept>

#include "gpu/allocator.hpp"
#include "gpu/check.hpp"
#include "gpu/device.hpp"
#include "gpu/queue.hpp"
#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

using gpu::EnqueueToken;

static_assert(!std::is_default_constructible_v<EnqueueToken>);
static_assert(!std::is_copy_constructible_v<EnqueueToken> && !std::is_copy_assignable_v<EnqueueToken>);
static_assert(!std::is_move_constructible_v<EnqueueToken> && !std::is_move_assignable_v<EnqueueToken>);
static_assert(!std::is_constructible_v<EnqueueToken, cudaStream_t>);

constexpr u64 kBudget = 1 << 20;

struct Device {
  std::unique_ptr<relational::Backend> started = gpu_or_skip();
  std::shared_ptr<const gpu::Device> device = gpu::Device::open(0);
  gpu::ContextScope scope = device->enter();
  gpu::DeviceAllocator allocator{*device, cudaStreamPerThread, [] {}, [this] { queue.drain(); }};
  relational::Pool pool{allocator, kBudget, "the budget"};
  gpu::Queue queue{cudaStreamPerThread, pool};
};

TEST_CASE("a token is good only during its admission", "[gpu]") {
  Device device;
  const EnqueueToken* kept = nullptr;
  device.queue.admit({}, [&](const EnqueueToken& token) {
    CHECK(token.stream() == cudaStreamPerThread);
    kept = &token;
  });
  CHECK_THROWS_AS(kept->stream(), std::logic_error);
  device.queue.admit({}, [&](const EnqueueToken&) { CHECK_THROWS_AS(kept->stream(), std::logic_error); });

  const auto fail = [&](const EnqueueToken& token) {
    kept = &token;
    throw std::runtime_error("failed");
  };
  CHECK_THROWS_AS(device.queue.admit({}, fail), std::runtime_error);
  CHECK_THROWS_AS(kept->scratch(), std::logic_error);
}

TEST_CASE("admissions do not nest", "[gpu]") {
  Device device;
  device.queue.admit({}, [&](const EnqueueToken&) {
    CHECK_THROWS_AS(device.queue.admit({}, [](const EnqueueToken&) {}), std::logic_error);
  });
}

TEST_CASE("admitted work keeps its buffers until it has finished", "[gpu]") {
  Device device;
  relational::Buffer buffer = device.pool.allocate(1000);
  device.queue.admit({std::array<const void*, 1>{buffer.data()}, 24}, [&](const EnqueueToken& token) {
    CHECK(cudaMemcpyAsync(token.scratch(), buffer.data(), 24, cudaMemcpyDefault, token.stream()) == cudaSuccess);
  });
  buffer = {};
  CHECK(device.pool.used() == 1024);
  device.queue.drain();
  CHECK(device.pool.used() == 0);
}

TEST_CASE("work over the budget is not admitted", "[gpu]") {
  Device device;
  bool called = false;
  device.pool.set_limit(kBudget);
  CHECK_THROWS_AS(device.queue.admit({.scratch_bytes = kBudget + 1}, [&](const EnqueueToken&) { called = true; }),
                  relational::OutOfMemory);
  CHECK_FALSE(called);
}

TEST_CASE("a GPU that cannot start gets a message that says why") {
  using Catch::Matchers::ContainsSubstring;
  CHECK_THROWS_WITH(gpu::check_start(cudaErrorNoDevice, 13000), ContainsSubstring("no GPU"));
  CHECK_THROWS_WITH(gpu::check_start(cudaErrorInsufficientDriver, 0), ContainsSubstring("no NVIDIA driver"));
  CHECK_THROWS_WITH(gpu::check_start(cudaErrorInsufficientDriver, 12040),
                    ContainsSubstring("too old: it has CUDA 12.4"));
  CHECK_THROWS_WITH(gpu::check_start(cudaErrorDevicesUnavailable, 13000), ContainsSubstring("busy"));
  CHECK_THROWS_WITH(gpu::check_start(cudaErrorMemoryAllocation, 13000), ContainsSubstring("out of memory"));
  CHECK_THROWS_WITH(gpu::check_capability(7, 0), ContainsSubstring("too old"));
  CHECK_NOTHROW(gpu::check_capability(8, 0));
}

}  // namespace
}  // namespace warplog::test
