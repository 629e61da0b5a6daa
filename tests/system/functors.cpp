// A user's library of functors.
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

std::int64_t recurse(const volatile std::int64_t& depth) {
  const volatile std::int64_t deeper = depth + 1;
  return deeper == INT64_MAX ? 0 : recurse(deeper) + deeper;
}

}  // namespace

extern "C" {

double half(double x) { return x / 2; }

const char* describe(std::int64_t n, std::uint64_t u, double f, const char* s) {
  static std::string text;
  text = std::to_string(n) + ' ' + std::to_string(u) + ' ' + std::to_string(f) + ' ' + s;
  return text.c_str();
}

std::int64_t fail(const char* wish, std::int64_t n, double /*unused*/) {
  const std::string how = wish;
  if (how == "fault") return *std::bit_cast<const volatile std::int64_t*>(-n);
  if (how == "recurse") return recurse(n);
  if (how == "abort") std::abort();
  if (how == "abort on a thread") std::thread(std::abort).join();
  if (how == "exit") std::exit(9);
  if (how == "throw") throw std::domain_error("no luck");
  if (how == "throw a number") throw 1;
  return n;
}
}
