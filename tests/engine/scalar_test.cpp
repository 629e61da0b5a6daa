#include "relational/scalar.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/engine/engine.hpp"

namespace warplog::test {
namespace {

std::vector<Value> random_operands(int count) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> base(0, 100);
  std::uniform_real_distribution<double> exponent(-150, 150);
  std::vector<Value> values;
  for (int pair = 0; pair < count; ++pair)
    values.insert(values.end(), {std::bit_cast<Value>(base(random)), std::bit_cast<Value>(exponent(random))});
  return values;
}

TEST_CASE("a power is exact where it can be") {
  CHECK(relational::power(2, 10) == 1024);
  CHECK(relational::power(10, 22) == 1e22);
  CHECK(relational::power(-3, 3) == -27);
  CHECK(relational::power(49, 0.5) == 7);
  CHECK(relational::power(2, -1074) == std::ldexp(1, -1074));
  CHECK(relational::power(-1, 1e300) == 1);
  CHECK(relational::power(-10, 401) == -HUGE_VAL);
  CHECK(relational::power(0.5, 1e300) == 0);
  CHECK(std::isnan(relational::power(-8, 0.5)));
}

TEST_CASE("a power is within a last bit of the C library's, and nearly always the same") {
  const std::vector<Value> operands = random_operands(5000);
  Value worst = 0;
  int differing = 0;
  for (std::size_t at = 0; at < operands.size(); at += 2) {
    const auto x = std::bit_cast<double>(operands[at]);
    const auto y = std::bit_cast<double>(operands[at + 1]);
    const Value distance =
        std::abs(std::bit_cast<Value>(relational::power(x, y)) - std::bit_cast<Value>(std::pow(x, y)));
    worst = std::max(worst, distance);
    differing += distance == 0 ? 0 : 1;
  }
  CHECK(worst <= 1);
  CHECK(differing < 25);
}

TEST_CASE("exp and log are exact where they can be") {
  CHECK(relational::exponential(0) == 1);
  CHECK(relational::exponential(1) == std::numbers::e);
  CHECK(relational::exponential(710) == HUGE_VAL);
  CHECK(relational::exponential(-745) == std::ldexp(1, -1074));
  CHECK(relational::exponential(-HUGE_VAL) == 0);
  CHECK(std::bit_cast<Value>(relational::logarithm(1)) == 0);
  CHECK(relational::logarithm(std::numbers::e) == 1);
  CHECK(relational::logarithm(2) == std::numbers::ln2);
  CHECK(relational::logarithm(-0.0) == -HUGE_VAL);
  CHECK(relational::logarithm(HUGE_VAL) == HUGE_VAL);
  CHECK(std::isnan(relational::logarithm(-1)));
}

TEST_CASE("exp and log are within a last bit of the C library's, and nearly always the same") {
  Value worst = 0;
  int differing = 0;
  const auto compare = [&](double ours, double theirs) {
    worst = std::max(worst, std::abs(std::bit_cast<Value>(ours) - std::bit_cast<Value>(theirs)));
    differing += ours == theirs ? 0 : 1;
  };
  for (const Value operand : random_operands(2500)) {
    const double x = std::bit_cast<double>(operand) * 4.9;
    compare(relational::exponential(x), std::exp(x));
    for (const double y : {std::exp(x), 1 + x * 1e-9}) compare(relational::logarithm(y), std::log(y));
  }
  CHECK(worst <= 1);
  CHECK(differing < 75);
}

TEST_CASE("floating-point results have the same bits on both back ends", "[gpu]") {
  const auto results_on = [](relational::Backend& backend) {
    Engine engine(backend, R"(
      .decl given(x: float, y: float)  .decl result(power: float, fused: float, quotient: float, nan: float)
      result(x ^ y, x * y + x, x / y, (x - x) / (y - y)) :- given(x, y).
      result(exp(y * 4.9), log(x), sqrt(y), log(y)) :- given(x, y).)");
    engine.give("given", random_operands(5000));
    engine.run();
    return engine.rows("result");
  };
  const std::vector<Value> on_gpu = results_on(*gpu_or_skip());
  CHECK(on_gpu.size() == 40000);
  CHECK(on_gpu == results_on(*runtime::open_cpu(1)));
}

}  // namespace
}  // namespace warplog::test
