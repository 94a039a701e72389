#include "subgraph/twins.hpp"

#include <numeric>

#include "core/random.hpp"

namespace ugm::subgraph {
namespace {

std::uint64_t hash_of(const Link& link) {
  return Random(Random(Random(link.to).next() + link.forth).next() + link.back).next();
}

bool are_twins(const Adjacency& graph, int a, int b) {
  if (graph->kind[a] != graph->kind[b] || graph->loop[a] != graph->loop[b] ||
      graph.degree(a) != graph.degree(b))
    return false;
  return std::all_of(graph[a].begin(), graph[a].end(), [&](const Link& link) {
    const Link* other = graph.find(b, link.to == b ? a : link.to);
    return other && other->forth == link.forth && other->back == link.back;
  });
}

std::vector<int> twin_rings(const Adjacency& graph, const std::vector<char>& apart,
                            Budget& budget) {
  std::vector<int> next(graph.size());
  std::iota(next.begin(), next.end(), 0);
  std::vector<std::uint64_t> hash(graph.size());
  for (const Link& link : graph->links) hash[link.from] += hash_of(link);
  const auto join = [&](int a, int b) {
    if (apart[a] || apart[b] || next[b] != b) return;
    budget.spend(10 + 20 * graph.degree(a));
    if (are_twins(graph, a, b)) std::swap(next[a], next[b]);
  };
  const auto key = [&](int v) { return std::tuple(hash[v], graph->kind[v], graph->loop[v], v); };
  std::vector<int> order = next;
  std::sort(order.begin(), order.end(), [&](int a, int b) { return key(a) < key(b); });
  for (int k = 1; k < graph.size(); ++k)
    if (hash[order[k - 1]] == hash[order[k]]) join(order[k - 1], order[k]);
  for (const Link& link : graph->links)  // twins that are neighbours
    if (link.from < link.to && hash[link.from] - hash_of(link) ==
                                   hash[link.to] - hash_of({0, link.from, link.forth, link.back}))
      join(link.from, link.to);
  budget.spend(60 * Work{graph.size()} + 20 * static_cast<Work>(graph->links.size()));
  return next;
}

}  // namespace

Twins::Twins(const Pair& pair, const Subproblem& rules, Budget& budget) {
  std::vector<char> nodes(pair.one.size()), labels(pair.two.size());
  for (const auto* list : {&rules.taken, &rules.banned})
    for (const auto& [node, label] : *list) nodes[node] = labels[label] = true;
  next[0] = twin_rings(pair.one, nodes, budget);
  next[1] = twin_rings(pair.two, labels, budget);
}

}  // namespace ugm::subgraph
