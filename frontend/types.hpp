// Types as sets.
//
// Each primitive type and each subtype brings one element: its values that are in none of its subtypes. Any type is
// then a set of elements, a subtype is a subset, a union is a union, and what a variable can be is an intersection.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "frontend/program.hpp"

namespace warplog::frontend {

/// In the order in which they are preferred for a literal that could be several.
inline constexpr std::array kKinds = {Kind::Number, Kind::Unsigned, Kind::Float, Kind::Symbol};

class TypeSet {
 public:
  [[nodiscard]] static TypeSet of(std::size_t element);

  [[nodiscard]] bool empty() const { return words_.empty(); }
  [[nodiscard]] bool intersects(const TypeSet& other) const;
  [[nodiscard]] bool includes(const TypeSet& other) const { return (*this & other) == other; }

  TypeSet& operator|=(const TypeSet& other);
  TypeSet operator&(const TypeSet& other) const;
  bool operator==(const TypeSet&) const = default;

 private:
  std::vector<std::uint64_t> words_;  ///< The last is never zero.
};

using TypeId = std::uint32_t;

struct Type {
  std::string name;
  Kind kind = Kind::Number;
  TypeSet extent;  ///< Empty if the declaration has an error.
};

struct TypeSystem {
  /// By TypeId. The primitive types come first, in the order of `Kind`.
  std::vector<Type> types;

  [[nodiscard]] const TypeSet& of_kind(Kind kind) const { return types[static_cast<TypeId>(kind)].extent; }

  /// The kinds that the set has some part of.
  [[nodiscard]] std::vector<Kind> kinds_in(const TypeSet& set) const;

  /// By the fewest names: "Node", "number or float".
  [[nodiscard]] std::string describe(const TypeSet& set) const;
};

}  // namespace warplog::frontend
