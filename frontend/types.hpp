// Types as sets.
//
// Each primitive type and each subtype brings one element: its values that are in none of its subtypes. Any type is
// then a set of elements, a subtype is a subset, a union is a union, and what a variable can be is an intersection.
// Each record type and each algebraic type brings an element too, and so does "record", for those of no declared type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/program.hpp"

namespace warplog::frontend {

/// The primitive kinds, in the order in which they are preferred for a literal that could be several.
inline constexpr std::array kKinds = {Kind::Number, Kind::Unsigned, Kind::Float, Kind::Symbol};

class TypeSet {
 public:
  [[nodiscard]] static TypeSet of(std::size_t element);

  [[nodiscard]] bool empty() const { return words_.empty(); }
  [[nodiscard]] bool intersects(const TypeSet& other) const;
  [[nodiscard]] bool includes(const TypeSet& other) const;

  /// The least element, of a set that is not empty.
  [[nodiscard]] std::size_t first() const;

  TypeSet& operator|=(const TypeSet& other);
  TypeSet operator&(const TypeSet& other) const;
  bool operator==(const TypeSet&) const = default;

 private:
  std::vector<std::uint64_t> words_;  ///< The last is never zero.
};

using TypeId = std::uint32_t;

struct Field {
  std::string name;
  std::optional<TypeId> type;  ///< Nothing if it has an error.
};

struct Type {
  std::string name;
  Kind kind = Kind::Number;
  TypeSet extent;   ///< Empty if the declaration has an error.
  TypeId root = 0;  ///< The primitive, record or algebraic type that it is a part of.

  bool is_open = false;  ///< It stands for a column whose type is being inferred, and may be any in its extent.

  // Only a root has these.
  std::optional<ValueTypeId> value_type;  ///< Of a record or an algebraic type.
  std::vector<Field> fields;              ///< Of a record.
};

/// One of the forms that the values of an algebraic type take.
struct Constructor {
  TypeId type = 0;
  Value number = 0;
  std::vector<Field> fields;
};

struct TypeSystem {
  /// By TypeId. The built-in types come first, in the order of `Kind`.
  std::vector<Type> types;
  TypeSet everything;

  /// For `Kind::Record`, the record types but not the algebraic ones.
  [[nodiscard]] const TypeSet& of_kind(Kind kind) const { return types[static_cast<TypeId>(kind)].extent; }

  [[nodiscard]] const Type& root_of(const Type& type) const { return types[type.root]; }
  [[nodiscard]] static bool is_primitive(const Type& type) { return type.root < kKinds.size(); }

  /// The preferred kind of a set that is not empty.
  [[nodiscard]] Kind kind_of(const TypeSet& set) const;

  /// The declared record type that holds all of the set, or null.
  [[nodiscard]] const Type* record_holding(const TypeSet& set) const;

  /// The declared record types in the set that could have such fields or, if there is none, the records of no type.
  [[nodiscard]] TypeSet records_with(const TypeSet& set, const std::vector<TypeSet>& fields) const;

  /// By the fewest names: "Node", "number or float".
  [[nodiscard]] std::string describe(const TypeSet& set) const;
};

}  // namespace warplog::frontend
