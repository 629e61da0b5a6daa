#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "tests/oracle/model.hpp"

namespace warplog::oracle {

/// Relations that all depend on each other, with their rules, each cut down to one head.
struct Component {
  std::set<std::size_t> relations;
  std::vector<Rule> rules;
};

/// Each after those that it reads.
[[nodiscard]] std::vector<Component> components_of(const Stratum& stratum);

}  // namespace warplog::oracle
