#include "runtime/fact_writer.hpp"

#include <array>
#include <ostream>
#include <string>
#include <utility>

#include "runtime/numerals.hpp"

namespace warplog::runtime {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 16;
constexpr std::string_view kSingleRule = "---------------\n";
constexpr std::string_view kDoubleRule = "===============\n";

}  // namespace

void FactWriter::write_rows(std::span<const frontend::Value> values, std::uint64_t count) {
  std::string block;
  std::array<char, kMaxNumeralLength> numeral{};
  auto value = values.begin();
  for (std::uint64_t row = 0; row < count; ++row) {
    std::string_view separator;
    for (const frontend::Column& column : relation_.columns) {
      block += std::exchange(separator, delimiter_);
      if (column.kind == frontend::Kind::Symbol) {
        block += symbols_.text(*value++);
      } else {
        block += std::string_view(numeral.data(), format_numeral(numeral.data(), column.kind, *value++));
      }
    }
    if (relation_.columns.empty()) block += "()";
    block += '\n';
    if (block.size() >= kBlockBytes) {
      stream_ << block;
      block.clear();
    }
  }
  stream_ << block;
}

void FactWriter::write_heading() {
  stream_ << kSingleRule << relation_.name << '\n';
  std::string_view separator;
  for (const frontend::Column& column : relation_.columns)
    stream_ << std::exchange(separator, delimiter_) << column.name;
  stream_ << '\n' << kDoubleRule;
}

void FactWriter::write_footing() { stream_ << kDoubleRule; }

}  // namespace warplog::runtime
