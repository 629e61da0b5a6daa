#include "runtime/evaluation/storage/symbol_keys.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace warplog::runtime {
namespace {

constexpr unsigned kGapBits = 31;
constexpr std::size_t kFewSymbols = 256;

}  // namespace

const SymbolKeys::Value* SymbolKeys::view(relational::Backend& backend) {
  if (!insert_new_symbols()) sort_all();
  std::size_t first = changed_.empty() ? keys_.size() : std::ranges::min(changed_);
  if (backend_ != &backend || keys_.size() > sent_.rows()) {
    backend_ = nullptr;
    sent_ = {};
    sent_ = relational::Vector<Value>::uninitialised(backend, keys_.size() + keys_.size() / 4 + kFewSymbols);
    backend_ = &backend;
    first = 0;
  }
  backend.upload(sent_.data() + first, keys_.data() + first, std::span(keys_).subspan(first).size_bytes());
  changed_.clear();
  return sent_.data();
}

bool SymbolKeys::patch(std::vector<relational::Mailbox::Patch>& patches) {
  changed_.clear();
  if (!insert_new_symbols() || keys_.size() > sent_.rows() ||
      patches.size() + changed_.size() > relational::Mailbox::kMostPatches)
    return false;
  // A symbol may have changed twice, and the launch writes in any order.
  for (const std::size_t symbol : changed_)
    patches.push_back({std::bit_cast<std::uint64_t>(sent_.data() + symbol), static_cast<std::uint64_t>(keys_[symbol])});
  return true;
}

void SymbolKeys::sort_all() {
  version_.reset();
  backend_ = nullptr;
  recent_.clear();
  keys_ = symbols_.ranks(threads_, unsorted_);
  sorted_.resize(keys_.size());
  std::size_t count = 0;
  for (std::size_t symbol = 0; symbol < keys_.size(); ++symbol) {
    if (symbol >= unsorted_ && !symbols_.contains(static_cast<Value>(symbol))) continue;
    sorted_[keys_[symbol]] = symbol;
    keys_[symbol] = (keys_[symbol] + 1) << kGapBits;
    ++count;
  }
  sorted_.resize(count);
  collections_ = symbols_.collections();
  version_ = symbols_.version();
}

bool SymbolKeys::insert_new_symbols() {
  if (version_ == symbols_.version()) return true;
  const std::size_t added = symbols_.size() - keys_.size();
  const bool has_only_grown = version_ && symbols_.size() > keys_.size() && symbols_.version() - *version_ == added &&
                              symbols_.collections() == collections_;
  version_.reset();
  if (!has_only_grown || recent_.size() + added > sorted_.size() / 4 + kFewSymbols) return false;
  while (keys_.size() < symbols_.size()) {
    const std::size_t symbol = keys_.size();
    keys_.emplace_back();
    const std::string_view text = symbols_.text(static_cast<Value>(symbol));
    const auto text_of = [&](std::size_t other) { return symbols_.text(static_cast<Value>(other)); };
    const auto by_text = sorted_.begin() + static_cast<std::ptrdiff_t>(std::min(unsorted_, sorted_.size()));
    const Value gap = std::ranges::lower_bound(by_text, sorted_.end(), text, {}, text_of) - sorted_.begin();
    const auto place = recent_.emplace(text, symbol).first;
    const Value before = std::max(gap << kGapBits, place == recent_.begin() ? 0 : keys_[std::prev(place)->second]);
    const Value after = std::min((gap + 1) << kGapBits,
                                 std::next(place) == recent_.end() ? INT64_MAX : keys_[std::next(place)->second]);
    if (after - before > 1) {
      set_key(symbol, before + (after - before) / 2);
    } else if (!spread_around(place, before)) {
      return false;
    }
  }
  version_ = symbols_.version();
  return true;
}

/// Spreads the keys evenly over the least aligned range around them that is sparse enough. Larger ranges must be
/// sparser, which makes that about log n keys for each new symbol (Bender and others, 2002).
bool SymbolKeys::spread_around(Recent::iterator added, Value before) {
  constexpr double kGrowthOfCount = 1.5;
  auto first = added;
  auto end = std::next(added);
  Value count = 1;
  for (unsigned bits = 2; bits <= kGapBits; ++bits) {
    const Value start = before >> bits << bits;
    const Value size = Value{1} << bits;
    for (; first != recent_.begin() && keys_[std::prev(first)->second] >= start; --first) ++count;
    for (; end != recent_.end() && keys_[end->second] < start + size; ++end) ++count;
    if (static_cast<double>(count) > std::pow(kGrowthOfCount, bits)) continue;
    for (Value key = start; first != end; ++first) set_key(first->second, key += size / (count + 1));
    return true;
  }
  return false;
}

void SymbolKeys::set_key(std::size_t symbol, Value key) {
  keys_[symbol] = key;
  changed_.push_back(symbol);
}

}  // namespace warplog::runtime
