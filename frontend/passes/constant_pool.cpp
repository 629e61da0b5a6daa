#include "frontend/passes/constant_pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "frontend/draft.hpp"

namespace warplog::frontend {

std::size_t ConstantPool::Hash::operator()(const std::vector<Value>& fields) const {
  constexpr std::size_t kGoldenRatio = 0x9E3779B97F4A7C15;
  std::size_t hash = fields.size();
  for (const Value field : fields) hash = std::rotl(hash * kGoldenRatio, 32) + static_cast<std::size_t>(field);
  return hash;
}

Term ConstantPool::record(const std::vector<Term>& fields) {
  if (fields.empty()) return Term::of_constant(Kind::Record, kEmptyRecord);

  std::vector<Value> values(fields.size());
  std::ranges::transform(fields, values.begin(), &Term::value);
  if (shared_ != nullptr) return Term::of_constant(Kind::Record, shared_->record(values));
  std::vector<Value>& table = program_->records[fields.size()];
  const auto [entry, is_new] = numbers_.try_emplace(std::move(values), table.size() / fields.size() + 1);
  if (is_new) table.insert(table.end(), entry->first.begin(), entry->first.end());
  return Term::of_constant(Kind::Record, entry->second);
}

Term ConstantPool::symbol(std::string_view text) {
  if (shared_ != nullptr) return Term::of_constant(Kind::Symbol, shared_->symbol(text));
  std::vector<std::string>& symbols = program_->symbols;
  const Value number = std::ranges::find(symbols, text) - symbols.begin();
  if (std::cmp_equal(number, symbols.size())) symbols.emplace_back(text);
  return Term::of_constant(Kind::Symbol, number);
}

}  // namespace warplog::frontend
