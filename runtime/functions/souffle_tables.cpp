#include "runtime/functions/souffle_tables.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace warplog::runtime {

using souffle::RamDomain;

class SouffleSymbols::Place final : public souffle::SymbolTableIteratorInterface {
 public:
  static constexpr RamDomain kEnd = -1;

  Place(const SouffleSymbols& table, RamDomain first) : table_(table), symbol_(first) { pass_freed_symbols(); }

  [[nodiscard]] const Entry& get() const override { return table_.entry(symbol_); }
  bool equals(const SymbolTableIteratorInterface& other) override {
    return symbol_ == static_cast<const Place&>(other).symbol_;  // NOLINT(*-static-cast-downcast): there is no other.
  }
  SymbolTableIteratorInterface& incr() override {
    ++symbol_;
    pass_freed_symbols();
    return *this;
  }
  [[nodiscard]] std::unique_ptr<SymbolTableIteratorInterface> copy() const override {
    return std::make_unique<Place>(*this);
  }

 private:
  void pass_freed_symbols() {
    while (symbol_ != kEnd && !table_.symbols_.contains(symbol_))
      symbol_ = std::cmp_less(symbol_, table_.symbols_.size()) ? symbol_ + 1 : kEnd;
  }

  const SouffleSymbols& table_;
  RamDomain symbol_;
};

SouffleSymbols::iterator SouffleSymbols::begin() const { return {std::make_unique<Place>(*this, 0)}; }
SouffleSymbols::iterator SouffleSymbols::end() const { return {std::make_unique<Place>(*this, Place::kEnd)}; }

RamDomain SouffleSymbols::encode(const std::string& text) {
  const RamDomain symbol = symbols_.intern(text);
  symbols_.pin(symbol);
  return symbol;
}

std::pair<RamDomain, bool> SouffleSymbols::findOrInsert(const std::string& text) {
  const std::uint64_t version = symbols_.version();
  const RamDomain symbol = encode(text);
  return {symbol, symbols_.version() != version};
}

const SouffleSymbols::Entry& SouffleSymbols::entry(RamDomain symbol) const {
  if (!symbols_.contains(symbol)) throw std::out_of_range(fmt::format("no symbol has the number {}", symbol));
  const auto number = static_cast<std::size_t>(symbol);
  if (number >= entry_of_symbol_.size()) entry_of_symbol_.resize(symbols_.size());
  const Entry*& known = entry_of_symbol_[number];
  if (known == nullptr) {
    symbols_.pin(symbol);
    known = &entries_.emplace_back(symbols_.text(symbol), number);
  }
  return *known;
}

const RamDomain* SouffleRecords::unpack(RamDomain record, std::size_t arity) const {
  static constexpr RamDomain kNoFields = 0;
  records_.keep_addresses();
  return arity == 0 ? &kNoFields : records_.fields(arity, record).data();
}

void SouffleRecords::enumerate(const std::function<void(const RamDomain*, std::size_t, RamDomain)>& visit) const {
  records_.keep_addresses();
  for (const std::size_t arity : records_.arities()) {
    const std::span<const RamDomain> all = records_.all(arity);
    for (std::size_t row = 0; row < all.size() / arity; ++row)
      visit(&all[row * arity], arity, static_cast<RamDomain>(row + 1));
  }
}

}  // namespace warplog::runtime
