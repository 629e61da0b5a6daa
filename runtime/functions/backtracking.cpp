#include "runtime/functions/backtracking.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <iterator>

namespace warplog::runtime {
namespace {

struct AllowanceSpent : std::exception {};

std::uintptr_t stack_position() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

class StepCounter {
 public:
  explicit StepCounter(Allowance& allowance) : allowance_(&allowance) {}

  void count() {
    constexpr unsigned kStepsPerCheck = 256;
    if (++steps_ % kStepsPerCheck == 0) check();
  }

 private:
  [[gnu::noinline]] void check() const {
    allowance_->peak_bytes = std::max<std::size_t>(allowance_->peak_bytes, stack_start_ - stack_position());
    if (allowance_->peak_bytes > allowance_->bytes || (allowance_->is_time_up && allowance_->is_time_up()))
      throw AllowanceSpent();
  }

  Allowance* allowance_;
  std::uintptr_t stack_start_ = stack_position();
  unsigned steps_ = 0;
};

/// std::regex cannot be told to stop, but it compares positions in the text on every path that it tries.
class CountingIterator {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the names are the standard's.
  using iterator_category = std::bidirectional_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;
  // NOLINTEND(readability-identifier-naming)

  CountingIterator() = default;
  CountingIterator(const char* at, StepCounter& counter) : at_(at), counter_(&counter) {}

  reference operator*() const { return *at_; }
  CountingIterator& operator++() { return move_by(1); }
  CountingIterator& operator--() { return move_by(-1); }
  CountingIterator operator++(int) { return CountingIterator(move_by(1)).move_by(-1); }
  CountingIterator operator--(int) { return CountingIterator(move_by(-1)).move_by(1); }

  bool operator==(const CountingIterator& other) const {
    if (counter_ != nullptr) counter_->count();
    return at_ == other.at_;
  }

 private:
  CountingIterator& move_by(difference_type distance) {
    at_ += distance;
    return *this;
  }

  const char* at_ = nullptr;
  StepCounter* counter_ = nullptr;
};

}  // namespace

std::optional<bool> match_within(const std::regex& pattern, std::string_view text, Allowance& allowance) {
  StepCounter counter(allowance);
  try {
    return std::regex_match(CountingIterator(text.data(), counter),
                            CountingIterator(text.data() + text.size(), counter), pattern);
  } catch (const AllowanceSpent&) {
    return std::nullopt;
  }
}

}  // namespace warplog::runtime
