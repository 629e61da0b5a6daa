#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "relational/tensor.hpp"
#include "runtime/symbol_table.hpp"

namespace warplog::runtime {

/// Numbers that are ordered as the symbols are, with gaps between them. A new symbol gets its key without all being
/// sorted again, and changes only a few others, so a recursion that makes symbols and compares them pays for what it
/// makes.
class SymbolKeys {
 public:
  using Value = relational::Value;

  /// The first `unsorted` symbols come first, as they are numbered. The others are ordered by their texts.
  SymbolKeys(const SymbolTable& symbols, unsigned threads, std::size_t unsorted)
      : symbols_(symbols), threads_(threads), unsorted_(unsorted) {}

  /// Up to date, in the back end's memory. Valid until the next call.
  const Value* view(relational::Backend& backend);
  /// As `view` or `patch` has left them.
  [[nodiscard]] const std::vector<Value>& on_host() const { return keys_; }

  /// While a launch waits: takes in the new symbols, and adds what the launch must then write. False if that will not
  /// do. The launch must have written the patches of the call before.
  bool patch(std::vector<relational::Mailbox::Patch>& patches);

 private:
  using Recent = std::map<std::string_view, std::size_t>;

  /// These two return false if all must be sorted again.
  bool insert_new_symbols();
  bool spread_around(Recent::iterator added, Value before);
  void sort_all();
  void set_key(std::size_t symbol, Value key);

  const SymbolTable& symbols_;
  unsigned threads_;
  std::size_t unsorted_;
  std::optional<std::uint64_t> version_;  ///< Of the symbols, unless the keys are incomplete.
  std::uint64_t collections_ = 0;
  std::vector<Value> keys_;
  std::vector<std::size_t> sorted_;  ///< As the last full sort left them. Its n-th has the upper half n + 1 in its key.
  Recent recent_;                    ///< Those since. Each has the upper half of the last sorted one before it.
  std::vector<std::size_t> changed_;  ///< The back end lacks their keys.
  relational::Vector<Value> sent_;
  const relational::Backend* backend_ = nullptr;
};

}  // namespace warplog::runtime
