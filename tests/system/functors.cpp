// A user's library of functors.
#include <cstdint>
#include <string>

extern "C" {

double half(double x) { return x / 2; }

const char* describe(std::int64_t n, std::uint64_t u, double f, const char* s) {
  static std::string text;
  text = std::to_string(n) + ' ' + std::to_string(u) + ' ' + std::to_string(f) + ' ' + s;
  return text.c_str();
}
}
