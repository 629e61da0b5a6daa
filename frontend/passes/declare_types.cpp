#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "frontend/graph.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/print.hpp"

namespace warplog::frontend {
namespace {

using syntax::TypeDeclaration;

/// The type of a record whose context does not give one. Programs cannot name it.
constexpr auto kAnyRecord = static_cast<TypeId>(Kind::Record);

/// Of a record or an algebraic type. Other types take theirs from their members.
Kind own_kind(const TypeDeclaration& declaration) {
  const auto is_bare = [](const syntax::Branch& branch) { return branch.fields.empty(); };
  const bool is_enumeration =
      declaration.form == TypeDeclaration::Form::Algebraic && std::ranges::all_of(declaration.branches, is_bare);
  return is_enumeration ? Kind::Number : Kind::Record;
}

class TypeDeclarer {
 public:
  explicit TypeDeclarer(Unit& unit) : unit_(unit), types_(unit.types.types) {}

  void run() {
    for (const Kind kind : kKinds) add({std::string(spelling(kind)), kind}, nullptr);
    add({std::string(spelling(Kind::Record)), Kind::Record}, nullptr);
    for (const TypeDeclaration& declaration : unit_.tree.scope.types) declare(declaration);
    for (TypeId id = kAnyRecord + 1; id < types_.size(); ++id) find_members(id);

    std::vector<TypeId> order;  // The sound types, each after its members.
    for (const std::vector<Node>& group : strongly_connected_components(members_)) {
      if (check_acyclic(group) && check_members(group.front())) order.push_back(group.front());
    }
    compute_extents(order);
  }

 private:
  struct Entry {
    const TypeDeclaration* declaration = nullptr;  ///< Null for a built-in type.
    bool is_sound = false;
    TypeId meaning = 0;  ///< The type itself, or what an alias stands for in the end.
  };

  void add(Type type, const TypeDeclaration* declaration) {
    const auto id = static_cast<TypeId>(types_.size());
    if (id != kAnyRecord) unit_.type_ids.emplace(type.name, id);
    type.root = id;
    types_.push_back(std::move(type));
    entries_.push_back({.declaration = declaration, .meaning = id});
    members_.emplace_back();
  }

  void declare(const TypeDeclaration& declaration) {
    const syntax::Name& name = declaration.name;
    if (declaration.is_legacy) {
      unit_.reporter.warning("deprecated-type-decl", name.span, "this form of type declaration is deprecated",
                             {fmt::format("write '.type {} <: {}'", name.text, declaration.members.front().text)});
    }
    const auto earlier = unit_.type_ids.find(name.text);
    if (earlier == unit_.type_ids.end()) {
      add({name.text, own_kind(declaration)}, &declaration);
    } else if (const TypeDeclaration* first = entries_[earlier->second].declaration) {
      unit_.reporter.error(name.span, fmt::format("type '{}' is declared twice", name.text),
                           {"it is first declared at " + unit_.sources.where(first->name.span)});
    } else {
      unit_.reporter.error(name.span, fmt::format("type '{}' is built in, and cannot be declared", name.text));
    }
  }

  void find_members(TypeId id) {
    for (const syntax::Name& name : entries_[id].declaration->members) {
      if (const std::optional<TypeId> member = unit_.find_type(name)) members_[id].push_back(*member);
    }
  }

  bool check_acyclic(const std::vector<Node>& group) {
    if (group.size() == 1 && std::ranges::count(members_[group.front()], group.front()) == 0) return true;
    for (const TypeId id : group) {
      const syntax::Name& name = entries_[id].declaration->name;
      unit_.reporter.error(name.span, fmt::format("type '{}' is defined in terms of itself", name.text));
    }
    return false;
  }

  /// Settles whether a type is sound, and its kind, once those of its members are known.
  bool check_members(TypeId id) {
    Entry& entry = entries_[id];
    if (entry.declaration != nullptr && !entry.declaration->members.empty()) {
      const std::vector<Node>& members = members_[id];
      if (members.size() < entry.declaration->members.size()) return false;
      if (!std::ranges::all_of(members, [&](TypeId member) { return entries_[member].is_sound; })) return false;
      types_[id].kind = types_[members.front()].kind;
      types_[id].root = types_[members.front()].root;
      if (!(is_union(id) ? check_union(id) : check_subtype(id))) return false;
      if (is_union(id) && members.size() == 1) entry.meaning = entries_[members.front()].meaning;
    }
    entry.is_sound = true;
    return true;
  }

  bool check_union(TypeId id) {
    const std::vector<Node>& members = members_[id];
    if (members.size() == 1) return true;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Type& member = types_[members[i]];
      const Span span = entries_[id].declaration->members[i].span;
      if (!TypeSystem::is_primitive(member)) {
        unit_.reporter.error(entries_[id].declaration->name.span,
                             fmt::format("union '{}' cannot hold '{}'", types_[id].name, member.name),
                             {"a union cannot hold records or algebraic types: write an algebraic type in its place"});
        return false;
      }
      if (member.kind == types_[id].kind) continue;
      unit_.reporter.error(span, fmt::format("union '{}' mixes {} and {} types", types_[id].name,
                                             spelling(types_[id].kind), spelling(member.kind)));
      return false;
    }
    return true;
  }

  /// Soufflé does not look through an alias here, and programs that it accepts must run.
  bool check_subtype(TypeId id) {
    const TypeId written = members_[id].front();
    const bool of_union = members_[written].size() > 1;
    if (!of_union && !has_form(written, TypeDeclaration::Form::Record)) return true;
    const syntax::Name& base = entries_[id].declaration->members.front();
    unit_.reporter.error(
        base.span, fmt::format("'{}' is a {}, and cannot have a subtype", base.text, of_union ? "union" : "record"));
    return false;
  }

  /// A base takes in its subtypes, which come after it. A union takes in its members, which come before.
  void compute_extents(const std::vector<TypeId>& order) {
    for (const TypeId id : std::views::reverse(order)) {
      if (is_union(id)) continue;
      types_[id].extent |= TypeSet::of(id);
      unit_.types.everything |= TypeSet::of(id);
      if (has_form(id, TypeDeclaration::Form::Subtype)) types_[base_of(id)].extent |= types_[id].extent;
      if (has_form(id, TypeDeclaration::Form::Record)) types_[kAnyRecord].extent |= types_[id].extent;
    }
    for (const TypeId id : order) {
      if (!is_union(id)) continue;
      for (const TypeId member : members_[id]) types_[id].extent |= types_[member].extent;
    }
  }

  [[nodiscard]] bool has_form(TypeId id, TypeDeclaration::Form form) const {
    return entries_[id].declaration != nullptr && entries_[id].declaration->form == form;
  }

  [[nodiscard]] bool is_union(TypeId id) const { return has_form(id, TypeDeclaration::Form::Union); }

  [[nodiscard]] TypeId base_of(TypeId subtype) const { return entries_[members_[subtype].front()].meaning; }

  Unit& unit_;
  std::vector<Type>& types_;
  std::vector<Entry> entries_;  ///< By TypeId.
  Graph members_;
};

}  // namespace

void declare_types(Unit& unit) { TypeDeclarer(unit).run(); }

}  // namespace warplog::frontend
