#include "runtime/evaluation/storage/symbol_keys.hpp"

#include <fmt/format.h>

#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "tests/engine/engine.hpp"
#include "tests/oracle/dice.hpp"

namespace warplog::test {
namespace {

TEST_CASE("symbols' keys stay ordered as their texts, wherever new ones fall") {
  enum class Arrival : std::uint8_t { Rising, Falling, Random };
  const Arrival arrival = GENERATE(Arrival::Rising, Arrival::Falling, Arrival::Random);
  constexpr std::size_t kSymbols = 1500;
  const auto backend = runtime::open_cpu(1);
  runtime::SymbolTable symbols;
  for (std::size_t number = 0; number < kSymbols; ++number) symbols.intern(fmt::format("{:05}", 50 * number));
  runtime::SymbolKeys keys(symbols, 1, 0);
  oracle::Dice dice(1);

  for (std::size_t step = 0; step < kSymbols; ++step) {
    // Those that rise or fall all land between the same two, and use up the gap.
    symbols.intern(arrival == Arrival::Random
                       ? fmt::format("{:05}", dice.below(50 * kSymbols))
                       : fmt::format("00100-{:05}", arrival == Arrival::Rising ? step : kSymbols - step));
    const Value* const sent = keys.view(*backend);
    if (step % 50 != 0) continue;
    std::vector<Value> order(symbols.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Value symbol) { return symbols.text(symbol); });
    REQUIRE(std::ranges::adjacent_find(order, std::greater_equal{}, [&](Value symbol) { return sent[symbol]; }) ==
            order.end());
  }
}

}  // namespace
}  // namespace warplog::test
