#include "runtime/functions/deep_stack.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <future>
#include <new>

namespace warplog::runtime {
namespace {

/// What any thread can be expected to spare.
constexpr std::size_t kSpareBytes = std::size_t{256} << 10;
/// The thread's own variables and its first frames lie in the stack too.
constexpr std::size_t kThreadBytes = std::size_t{4} << 20;

void* run_task(void* task) {
  (*static_cast<std::packaged_task<void()>*>(task))();
  return nullptr;
}

}  // namespace

void run_with_stack(std::size_t bytes, const std::function<void()>& work) {
  if (bytes <= kSpareBytes) {
    work();
    return;
  }
  std::packaged_task<void()> task(work);
  bytes += kThreadBytes;
  // A stack that pthreads maps by itself counts in full against the machine's memory.
  void* const stack =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();

  pthread_attr_t attributes{};
  pthread_attr_init(&attributes);
  pthread_t thread{};
  const bool started = pthread_attr_setstack(&attributes, stack, bytes) == 0 &&
                       pthread_create(&thread, &attributes, run_task, &task) == 0;
  if (started) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  munmap(stack, bytes);
  if (!started) throw std::bad_alloc();
  task.get_future().get();
}

}  // namespace warplog::runtime
