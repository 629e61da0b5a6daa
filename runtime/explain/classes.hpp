#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/explain/explainer.hpp"

namespace warplog::runtime {

/// The links that rules and facts gave an equivalence relation, as far as they joined two classes when they came.
class LinkForest {
 public:
  struct Link {
    Value from = 0;
    Value to = 0;
    u64 round = 0;
  };

  LinkForest(const Explainer& explainer, RelationId relation);

  /// The links that first made these two a pair, which they must be.
  [[nodiscard]] std::vector<Link> connect(Value a, Value b) const;

 private:
  struct Element {
    Link first;   ///< That named it.
    Link upward;  ///< To its parent, unless it is a root.
    std::size_t depth = 0;
    std::vector<Link> unfollowed;
  };

  void hang_from(Value root);

  std::unordered_map<Value, Element> elements_;
};

}  // namespace warplog::runtime
