#include "cli/functor_guard.hpp"

#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <string>

#include "runtime/functions/call_guard.hpp"
#include "warplog/errors.hpp"

namespace warplog::cli {
namespace {

using runtime::FunctorCall;

struct Crash {
  int signal;
  std::string_view name;
  struct sigaction previous;
};

std::array<Crash, 6> crashes{{{SIGSEGV, "segmentation fault"},
                              {SIGBUS, "bus error"},
                              {SIGFPE, "arithmetic exception"},
                              {SIGILL, "illegal instruction"},
                              {SIGTRAP, "trap"},
                              {SIGABRT, "aborted"}}};

// The command makes one call at a time, but the functor may crash on a thread of its own.
std::atomic<const FunctorCall*> current_call = nullptr;

/// A message about a call. It does not allocate, so a signal handler may make one.
class Message {
 public:
  Message(std::string_view prefix, const FunctorCall& call) {
    *this << prefix << "the functor @" << call.name << "(";
    const auto append = [this](const FunctorCall::Token& token) {
      std::visit([this](auto value) { append_token(value); }, token);
    };
    call.list_arguments(std::cref(append));
    *this << ") ";
  }

  Message& operator<<(std::string_view part) {
    length_ += part.copy(bytes_.data() + length_, bytes_.size() - length_);
    return *this;
  }

  [[nodiscard]] std::string_view text() const { return {bytes_.data(), length_}; }
  void print() const { [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, bytes_.data(), length_); }

 private:
  void append_token(std::string_view text) { *this << text; }

  void append_token(auto number) {
    std::array<char, 32> digits{};
    *this << std::string_view(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  }

  void append_token(const char* symbol) {
    constexpr std::size_t kLongest = 200;
    constexpr std::string_view kEscaped = "\"\\\t\n\r";
    constexpr std::string_view kLetters = "\"\\tnr";
    const std::string_view whole = symbol;
    *this << "\"";
    for (const char& byte : whole.substr(0, kLongest)) {
      if (const std::size_t escape = kEscaped.find(byte); escape != std::string_view::npos) {
        *this << "\\" << kLetters.substr(escape, 1);
      } else {
        *this << std::string_view(&byte, 1);
      }
    }
    *this << (whole.size() > kLongest ? "\"..." : "\"");
  }

  std::array<char, 8192> bytes_{};
  std::size_t length_ = 0;
};

void on_crash(int signal, siginfo_t* cause, void* /*context*/) {
  const Crash& crash = *std::ranges::find(crashes, signal, &Crash::signal);
  if (const FunctorCall* const call = current_call.exchange(nullptr))
    (Message("warplog: ", *call) << "crashed: " << crash.name << "\n").print();
  sigaction(signal, &crash.previous, nullptr);
  // A faulting instruction runs again by itself, so a core dump shows the original fault.
  if (cause->si_code <= 0 || signal == SIGTRAP) static_cast<void>(std::raise(signal));
}

void on_exit_call() {
  if (const FunctorCall* const call = current_call.exchange(nullptr))
    (Message("warplog: ", *call) << "called exit\n").print();
}

[[noreturn]] void report_exception(const FunctorCall& call, const std::string& what) {
  current_call = nullptr;
  throw Error(std::string(Message("", call).text()) + "threw " + what);
}

void guard(const FunctorCall& call, const std::function<void()>& invoke) {
  current_call.store(&call, std::memory_order_release);
  try {
    invoke();
  } catch (const std::bad_alloc&) {
    current_call = nullptr;
    throw MemoryError(std::string(Message("", call).text()) + "ran out of memory");
  } catch (const std::exception& error) {
    report_exception(call, std::string("an exception: ") + error.what());
  } catch (...) {
    report_exception(call, "something that is no std::exception");
  }
  current_call.store(nullptr, std::memory_order_release);
}

}  // namespace

void guard_functors() {
  // The command has its own copy of the unwinder, which aborts on another copy's exception unless it has run once.
  _Unwind_Backtrace([](_Unwind_Context* /*frame*/, void* /*unused*/) { return _URC_END_OF_STACK; }, nullptr);

  static std::array<std::byte, std::size_t{128} << 10> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (Crash& crash : crashes) sigaction(crash.signal, &action, &crash.previous);
  static_cast<void>(std::atexit(on_exit_call));
  runtime::call_guard = guard;
}

}  // namespace warplog::cli
