#include "symmetry/twins.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ugm {
namespace {

bool are_twins(const Digraph& graph, int u, int v) {
  const auto of_u = graph.from(u), of_v = graph.from(v);
  if (graph.colour[u] != graph.colour[v] || of_u.size() != of_v.size()) return false;
  const ColouredArc *a = of_u.begin(), *b = of_v.begin();
  int there = -1, back = -1;
  for (;; ++a, ++b) {
    if (a != of_u.end() && a->head == v) there = a++->colour;
    if (b != of_v.end() && b->head == u) back = b++->colour;
    if (a == of_u.end() || b == of_v.end()) return there == back;
    if (a->head != b->head || a->colour != b->colour) return false;
  }
}

}  // namespace

std::vector<int> least_twins(const Digraph& graph, const Partition& cells, Budget& budget) {
  std::vector<int> least(graph.size());
  std::iota(least.begin(), least.end(), 0);
  if (cells.discrete()) return least;
  const auto propose = [&](int earlier, int v) {
    budget.spend(Work{2} * graph.from(v).size());
    if (least[v] == v && are_twins(graph, earlier, v)) least[v] = least[earlier];
  };

  // Twins have the same arcs, but for one between them.
  std::vector<Hash> arcs(graph.size());
  std::vector<std::pair<Hash, int>> sorted;
  sorted.reserve(graph.size());
  for (int v = 0; v < graph.size(); ++v) {
    if (cells.alone(v)) continue;
    arcs[v] = cells.cell_of(v);
    for (const ColouredArc& arc : graph.from(v)) arcs[v] += hash_of(arc.head, arc.colour);
    for (const auto [u, colour] : graph.from(v)) {
      if (u > v || least[v] != v) break;
      if (arcs[v] - hash_of(u, colour) == arcs[u] - hash_of(v, colour)) propose(u, v);
    }
    sorted.emplace_back(arcs[v], v);
    budget.spend(50 + Work{4} * graph.from(v).size());
  }
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t k = 1; k < sorted.size(); ++k)
    if (sorted[k].first == sorted[k - 1].first) propose(sorted[k - 1].second, sorted[k].second);
  return least;
}

}  // namespace ugm
