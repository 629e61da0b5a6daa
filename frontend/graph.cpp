#include "frontend/graph.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <unordered_map>

namespace warplog::frontend {

// Tarjan's algorithm.
std::vector<std::vector<Node>> strongly_connected_components(const Graph& graph) {
  constexpr std::size_t kUnseen = std::numeric_limits<std::size_t>::max();
  constexpr std::size_t kPlaced = kUnseen - 1;

  struct Visit {
    Node node = 0;
    std::size_t height = 0;  ///< Of the node in `unplaced`.
    std::size_t next_edge = 0;
  };

  std::vector<std::vector<Node>> components;
  std::vector<Node> unplaced;
  std::vector<std::size_t> lowest(graph.size(), kUnseen);  // The lowest height that a node is known to reach.
  std::vector<Visit> visits;
  const auto begin_visit = [&](Node node) {
    lowest[node] = unplaced.size();
    visits.push_back({node, unplaced.size()});
    unplaced.push_back(node);
  };

  for (Node root = 0; root < graph.size(); ++root) {
    if (lowest[root] == kUnseen) begin_visit(root);
    while (!visits.empty()) {
      Visit& visit = visits.back();
      if (visit.next_edge < graph[visit.node].size()) {
        const Node target = graph[visit.node][visit.next_edge];
        if (lowest[target] == kUnseen) {
          begin_visit(target);
        } else {
          lowest[visit.node] = std::min(lowest[visit.node], lowest[target]);
          ++visit.next_edge;
        }
        continue;
      }
      if (lowest[visit.node] == visit.height) {
        auto& members =
            components.emplace_back(unplaced.begin() + static_cast<std::ptrdiff_t>(visit.height), unplaced.end());
        unplaced.resize(visit.height);
        for (const Node member : members) lowest[member] = kPlaced;
        std::ranges::sort(members);
      }
      visits.pop_back();
    }
  }
  return components;
}

std::vector<bool> reachable(const Graph& graph, std::vector<Node> starts) {
  std::vector<bool> reached(graph.size());
  while (!starts.empty()) {
    const Node node = starts.back();
    starts.pop_back();
    if (!reached[node]) starts.insert(starts.end(), graph[node].begin(), graph[node].end());
    reached[node] = true;
  }
  return reached;
}

std::vector<Node> shortest_path(const Graph& graph, Node from, Node to) {
  std::unordered_map<Node, Node> reached_from{{from, from}};
  std::vector<Node> queue{from};
  for (std::size_t next = 0; !reached_from.contains(to); ++next) {
    const Node node = queue.at(next);
    for (const Node target : graph[node]) {
      if (reached_from.try_emplace(target, node).second) queue.push_back(target);
    }
  }

  std::vector<Node> path{to};
  while (path.back() != from) path.push_back(reached_from[path.back()]);
  std::ranges::reverse(path);
  return path;
}

}  // namespace warplog::frontend
