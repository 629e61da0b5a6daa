// Algorithms on the graphs of what depends on what. None recurses, so a long chain is no danger.
#pragma once

#include <cstdint>
#include <vector>

namespace warplog::frontend {

using Node = std::uint32_t;

/// For each node, those that it has an edge to.
using Graph = std::vector<std::vector<Node>>;

/// Each component is sorted, and comes after all those that it has an edge to.
[[nodiscard]] std::vector<std::vector<Node>> strongly_connected_components(const Graph& graph);

/// For each node, whether it is one of `starts` or a path from one leads to it.
[[nodiscard]] std::vector<bool> reachable(const Graph& graph, std::vector<Node> starts);

/// The nodes of a shortest path, with both its ends. There must be one.
[[nodiscard]] std::vector<Node> shortest_path(const Graph& graph, Node from, Node to);

}  // namespace warplog::frontend
