// What each expression of a clause can still be. The sets only ever shrink.
#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/syntax.hpp"
#include "frontend/types.hpp"

namespace warplog::frontend {

class TypeSlots {
 public:
  struct Slot {
    TypeSet types;
    /// Whether the set is a declared type that the value has. If not, the value can be given any type in the set.
    bool is_declared = false;
    const syntax::Atom* source = nullptr;  ///< The positive atom that last narrowed it.
    std::size_t parent = 0;                ///< Slots that must be equal are joined into a tree.
  };

  /// The uses of a variable share the slot of the first.
  void add(const syntax::Expression& expression, const TypeSet& possible) {
    std::size_t index = slots_.size();
    if (expression.form == syntax::Expression::Form::Variable) {
      index = variables_.try_emplace(expression.name.text, index).first->second;
    }
    indexes_.emplace(&expression, index);
    if (index == slots_.size()) slots_.push_back({.types = possible, .parent = index});
  }

  Slot& operator[](const syntax::Expression& expression) {
    std::size_t index = indexes_.at(&expression);
    while (slots_[index].parent != index) index = slots_[index].parent = slots_[slots_[index].parent].parent;
    return slots_[index];
  }

  /// Says whether something is left. If not, nothing changes.
  bool narrow(const syntax::Expression& expression, const TypeSet& allowed, bool is_declared = false) {
    Slot& slot = (*this)[expression];
    if (!slot.types.intersects(allowed)) return false;
    const bool is_within = slot.types.includes(allowed);
    if (!allowed.includes(slot.types)) {
      slot.types = slot.types & allowed;
      slot.is_declared = false;
      ++changes_;
    }
    slot.is_declared |= is_declared && is_within;
    return true;
  }

  /// Says whether the two have a type in common. If not, nothing changes.
  bool unify(const syntax::Expression& first, const syntax::Expression& second) {
    Slot& left = (*this)[first];
    Slot& right = (*this)[second];
    if (&left == &right) return true;
    if (!narrow(first, right.types, right.is_declared)) return false;
    if (left.source == nullptr) left.source = right.source;
    right.parent = left.parent;
    ++changes_;
    return true;
  }

  /// Grows with each step that learns something.
  [[nodiscard]] std::size_t changes() const { return changes_; }

 private:
  std::vector<Slot> slots_;
  std::unordered_map<const syntax::Expression*, std::size_t> indexes_;
  std::map<std::string_view, std::size_t> variables_;
  std::size_t changes_ = 0;
};

}  // namespace warplog::frontend
