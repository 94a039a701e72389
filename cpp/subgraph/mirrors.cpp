#include "subgraph/mirrors.hpp"

#include "subgraph/tuning.hpp"
#include "symmetry/graph_sides.hpp"
#include "symmetry/twins.hpp"

namespace ugm::subgraph {

Mirrors::Mirrors(const Pair& pair, const Subproblem& rules, Budget& budget) {
  Sides sides = sides_of(*pair.one, *pair.two, rules);
  for (int side : {0, 1}) {
    const Digraph& graph = side == 0 ? *sides.nodes : *sides.labels;
    const std::vector<int> least = least_twins(graph, Partition(graph, budget), budget);
    std::vector<int>& next = next_twin[side];
    next.resize(graph.size());
    std::iota(next.begin(), next.end(), 0);
    for (int node = 0; node < graph.size(); ++node) std::swap(next[node], next[least[node]]);
  }
  if (symmetry.emplace(std::move(sides), budget).trivial()) symmetry.reset();
}

Work mirrors_work(const Pair& pair) {
  const Work pairs = Work{pair.one.size()} * pair.two.size();
  if (pairs == 0 || pairs > tuning::subgraph::kLargestOrbit) return kEndless;
  return 500 * Work{pair.one.size() + pair.two.size()} +
         100 * static_cast<Work>(pair.one->links.size() + pair.two->links.size());
}

}  // namespace ugm::subgraph
