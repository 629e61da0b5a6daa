#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/draft.hpp"
#include "runtime/record_table.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// Numbers a draft's constants in the tables that the facts use.
class ConstantInterner final : public frontend::Constants {
 public:
  /// `sync_records` brings the table up to date with the records that rules have made.
  ConstantInterner(SymbolTable& symbols, RecordTable& records, std::function<void()> sync_records)
      : symbols_(symbols), records_(records), sync_records_(std::move(sync_records)) {}

  frontend::Value symbol(std::string_view text) override { return interned_.emplace_back(symbols_.intern(text)); }
  [[nodiscard]] std::string_view text(frontend::Value symbol) const override { return symbols_.text(symbol); }
  frontend::Value record(std::span<const frontend::Value> fields) override {
    sync_records_();
    return records_.intern(fields);
  }

  /// Those that were interned since this was last called.
  std::vector<frontend::Value> take_symbols() { return std::exchange(interned_, {}); }

 private:
  SymbolTable& symbols_;
  RecordTable& records_;
  std::function<void()> sync_records_;
  std::vector<frontend::Value> interned_;
};

}  // namespace warplog::runtime
