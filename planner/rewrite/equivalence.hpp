// Keeps an equivalence relation as its classes, by rewriting the rules that use it.
//
// What rules derive for it are links. Every element has a label, the first element that it is known to be linked to,
// and two elements are a pair if their labels are equal. The order is as if at random, so that however a class grows,
// an element changes its label about log n times. A label that is replaced was still true, so rules may read labels
// while they settle.
#pragma once

#include <map>
#include <vector>

#include "planner/rule.hpp"

namespace warplog::planner {

struct Classes {
  RelationId links = 0;
  RelationId labels = 0;  ///< An element and its label.
};

/// Makes the rule write links and read labels.
void use_classes(frontend::Rule& rule, const std::map<RelationId, Classes>& classes);

/// Makes an aggregate that depends on an element only through its class ask for the class, so that its members share
/// the answer. It must come before `use_classes`.
void aggregate_by_class(frontend::Rule& rule, const std::map<RelationId, Classes>& classes);

/// Hooks the later of two linked labels under the earlier and follows labels' own labels, which usually settles a
/// class of n in log n rounds.
std::vector<Rule> labelling_rules(Classes classes, const frontend::Position& position);

frontend::Rule pairs_rule(RelationId pairs, RelationId labels, const frontend::Position& position);
frontend::Rule size_rule(RelationId size, RelationId labels, const frontend::Position& position);

}  // namespace warplog::planner
