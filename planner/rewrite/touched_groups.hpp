// Which groups of a rule's head a changed row can touch, where the rule's component iterates.
#pragma once

#include <vector>

#include "planner/demand/binding_passing.hpp"
#include "planner/stratum.hpp"

namespace warplog::planner {

class TouchedGroups {
 public:
  TouchedGroups(const frontend::Rule& rule, const Stratum& component);
  TouchedGroups(const TouchedGroups&) = delete;
  TouchedGroups& operator=(const TouchedGroups&) = delete;
  ~TouchedGroups() = default;

  /// Those of the head that can tell a group, and by which the rule can be run for one.
  [[nodiscard]] ColumnSet key_columns() const;
  /// Its head has the key's terms. It has every group that the rule may derive rows for.
  [[nodiscard]] frontend::Rule all_groups(ColumnSet key) const;

  /// From one atom of the component, negated or within an aggregate too. It has two steps, so that many changes which
  /// touch the same groups cost no more than one.
  struct Path {
    frontend::Rule inner;  ///< Its first atom is the changed one. Its head has the variables that the other needs.
    frontend::Rule outer;  ///< From those to the groups.
  };
  [[nodiscard]] std::vector<Path> paths(ColumnSet key) const;

 private:
  [[nodiscard]] frontend::Body without_tests(frontend::Body body) const;
  void join_atoms();

  const frontend::Rule& rule_;
  const Stratum& component_;
  frontend::Body body_ = without_tests(rule_.body);
  Prefix prefix_;
};

/// Whether it reads a relation of the stratum, anywhere.
bool reads_from(const frontend::Body& body, const Stratum& stratum);

}  // namespace warplog::planner
