#include "frontend/types.hpp"

#include <algorithm>
#include <bit>

#include "frontend/wording.hpp"

namespace warplog::frontend {
namespace {

constexpr std::size_t kWordBits = 64;

}  // namespace

TypeSet TypeSet::of(std::size_t element) {
  TypeSet set;
  set.words_.resize(element / kWordBits + 1);
  set.words_.back() = std::uint64_t{1} << (element % kWordBits);
  return set;
}

bool TypeSet::intersects(const TypeSet& other) const {
  for (std::size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
    if ((words_[i] & other.words_[i]) != 0) return true;
  }
  return false;
}

bool TypeSet::includes(const TypeSet& other) const {
  if (other.words_.size() > words_.size()) return false;
  for (std::size_t i = 0; i < other.words_.size(); ++i) {
    if ((other.words_[i] & ~words_[i]) != 0) return false;
  }
  return true;
}

std::size_t TypeSet::first() const {
  std::size_t word = 0;
  while (words_[word] == 0) ++word;
  return word * kWordBits + static_cast<std::size_t>(std::countr_zero(words_[word]));
}

TypeSet& TypeSet::operator|=(const TypeSet& other) {
  words_.resize(std::max(words_.size(), other.words_.size()));
  for (std::size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  return *this;
}

TypeSet TypeSet::operator&(const TypeSet& other) const {
  TypeSet both;
  both.words_.resize(std::min(words_.size(), other.words_.size()));
  for (std::size_t i = 0; i < both.words_.size(); ++i) both.words_[i] = words_[i] & other.words_[i];
  while (!both.words_.empty() && both.words_.back() == 0) both.words_.pop_back();
  return both;
}

Kind TypeSystem::kind_of(const TypeSet& set) const {
  for (const Kind kind : kKinds) {
    if (set.intersects(of_kind(kind))) return kind;
  }
  return types[set.first()].kind;
}

const Type* TypeSystem::record_holding(const TypeSet& set) const {
  const Type& root = root_of(types[set.first()]);
  return root.value_type && of_kind(Kind::Record).includes(set) && root.extent.includes(set) ? &root : nullptr;
}

TypeSet TypeSystem::records_with(const TypeSet& set, const std::vector<TypeSet>& fields) const {
  const TypeSet records = set & of_kind(Kind::Record);
  const auto fits = [&](const Field& field, const TypeSet& given) {
    return !field.type || types[*field.type].extent.intersects(given);
  };
  TypeSet fitting;
  for (const Type& type : types) {
    if (type.value_type && std::ranges::equal(type.fields, fields, fits)) fitting |= type.extent & records;
  }
  return fitting.empty() ? TypeSet::of(static_cast<TypeId>(Kind::Record)) : fitting;
}

std::string TypeSystem::describe(const TypeSet& set) const {
  if (set == everything) return "any type";
  std::vector<const Type*> largest;
  for (const Type& type : types) {
    const auto covers_it = [&](const Type* other) { return other->extent.includes(type.extent); };
    if (type.extent.empty() || !set.includes(type.extent) || std::ranges::any_of(largest, covers_it)) continue;
    std::erase_if(largest, [&](const Type* other) { return type.extent.includes(other->extent); });
    largest.push_back(&type);
  }
  std::vector<std::string> names;
  names.reserve(largest.size());
  for (const Type* type : largest) names.push_back(type->name);
  return either(names);
}

}  // namespace warplog::frontend
