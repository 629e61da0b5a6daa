// The engine's tables behind Soufflé's interfaces, for stateful functors and for the drivers of generated programs.
#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "runtime/record_table.hpp"
#include "runtime/symbol_table.hpp"
#include "souffle/SouffleFunctor.h"

namespace warplog::runtime {

/// It pins each symbol that passes through it, as its users may keep the number or the text.
class SouffleSymbols final : public souffle::SymbolTable {
 public:
  explicit SouffleSymbols(runtime::SymbolTable& symbols) : symbols_(symbols) {}

  [[nodiscard]] iterator begin() const override;
  [[nodiscard]] iterator end() const override;
  [[nodiscard]] bool weakContains(const std::string& text) const override { return symbols_.has_text(text); }

  souffle::RamDomain encode(const std::string& text) override;
  [[nodiscard]] const std::string& decode(souffle::RamDomain symbol) const override { return entry(symbol).first; }
  souffle::RamDomain unsafeEncode(const std::string& text) override { return encode(text); }
  [[nodiscard]] const std::string& unsafeDecode(souffle::RamDomain symbol) const override { return decode(symbol); }
  std::pair<souffle::RamDomain, bool> findOrInsert(const std::string& text) override;

 private:
  class Place;
  using Entry = std::pair<const std::string, const std::size_t>;

  [[nodiscard]] const Entry& entry(souffle::RamDomain symbol) const;

  runtime::SymbolTable& symbols_;
  /// The interface hands out std::strings, so each symbol that is read gets a copy.
  mutable std::deque<Entry> entries_;
  mutable std::vector<const Entry*> entry_of_symbol_;
};

class SouffleRecords final : public souffle::RecordTable {
 public:
  explicit SouffleRecords(runtime::RecordTable& records) : records_(records) {}

  void setNumLanes(std::size_t /*lanes*/) override {}
  souffle::RamDomain pack(const souffle::RamDomain* fields, std::size_t arity) override {
    return records_.intern({fields, arity});
  }
  souffle::RamDomain pack(const std::initializer_list<souffle::RamDomain>& fields) override {
    return records_.intern(fields);
  }
  [[nodiscard]] const souffle::RamDomain* unpack(souffle::RamDomain record, std::size_t arity) const override;
  void enumerate(
      const std::function<void(const souffle::RamDomain*, std::size_t, souffle::RamDomain)>& visit) const override;

 private:
  runtime::RecordTable& records_;
};

}  // namespace warplog::runtime
