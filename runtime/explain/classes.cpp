#include "runtime/explain/classes.hpp"

#include <utility>

#include "runtime/explain/rounds.hpp"

namespace warplog::runtime {
namespace {

Value other_end(const LinkForest::Link& link, Value element) { return link.from == element ? link.to : link.from; }

}  // namespace

LinkForest::LinkForest(const Explainer& explainer, RelationId relation) {
  std::vector<Value> ends;
  std::vector<RoundMark> marks;
  explainer.query([&](QueryContext& context) {
    const RelationId links = context.schedule().schema.classes.at(relation).links;
    ends = context.in_order_of_log(links);
    if (!ends.empty()) marks = context.catalog().derived(links).rounds();
  });

  std::unordered_map<Value, Value> leaders;
  const auto leader_of = [&](Value element) {
    for (leaders.try_emplace(element, element); leaders[element] != element;)
      element = leaders[element] = leaders[leaders[element]];
    return element;
  };
  for (std::size_t place = 0; 2 * place < ends.size(); ++place) {
    const Link link{ends[2 * place], ends[2 * place + 1], round_at(marks, place)};
    for (const Value end : {link.from, link.to}) elements_.try_emplace(end, Element{link});
    const Value first = leader_of(link.from);
    const Value second = leader_of(link.to);
    if (first == second) continue;
    leaders[first] = second;
    for (const Value end : {link.from, link.to}) elements_[end].unfollowed.push_back(link);
  }
  for (const auto& [element, leader] : leaders)
    if (element == leader) hang_from(element);
}

void LinkForest::hang_from(Value root) {
  for (std::vector<Value> open{root}; !open.empty();) {
    const Value parent = open.back();
    open.pop_back();
    for (const Link& link : std::exchange(elements_[parent].unfollowed, {})) {
      Element& child = elements_[other_end(link, parent)];
      // Only the parent's own parent has followed its links by now.
      if (child.unfollowed.empty()) continue;
      child.upward = link;
      child.depth = elements_[parent].depth + 1;
      open.push_back(other_end(link, parent));
    }
  }
}

std::vector<LinkForest::Link> LinkForest::connect(Value a, Value b) const {
  if (a == b) return {elements_.at(a).first};
  std::vector<Link> from_a;
  std::vector<Link> from_b;
  while (a != b) {
    const bool lifts_a = elements_.at(a).depth >= elements_.at(b).depth;
    Value& deeper = lifts_a ? a : b;
    deeper = other_end((lifts_a ? from_a : from_b).emplace_back(elements_.at(deeper).upward), deeper);
  }
  from_a.insert(from_a.end(), from_b.rbegin(), from_b.rend());
  return from_a;
}

}  // namespace warplog::runtime
