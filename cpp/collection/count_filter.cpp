#include "collection/count_filter.hpp"

namespace ugm {

CountFilter::Classes::Classes(const UniformCosts& costs, GraphStore::Tallies own)
    : class2_(costs.class2), count_(costs.classes + 1), taken_(costs.classes + 1) {
  for (const auto& [kind, count] : own) count_[costs.class1[kind] + 1] += count;
}

std::int64_t CountFilter::Classes::shared(GraphStore::Tallies others) {
  std::int64_t total = 0;
  for (const auto& [kind, count] : others) {
    const int own = class2_[kind] + 1, partners = std::min(count, count_[own] - taken_[own]);
    taken_[own] += partners;
    total += partners;
  }
  for (const auto& [kind, count] : others) taken_[class2_[kind] + 1] = 0;
  return total;
}

CountFilter::CountFilter(const RelaxedCosts& costs, const GraphStore& graphs, std::size_t k)
    : costs_(costs),
      nodes_(graphs[k].nodes),
      edges_(graphs[k].edges),
      degrees_(graphs.degrees(k)),
      node_classes_(costs.nodes, graphs.node_tallies(k)),
      edge_classes_(costs.edges, graphs.edge_tallies(k)) {}

// As if the whole smaller side found partners of its class.
std::int64_t CountFilter::size_bound(const GraphView& other) const {
  const auto part = [](const UniformCosts& costs, std::int64_t own, std::int64_t others) {
    return own * costs.remove + others * costs.insert -
           std::min(own, others) * (costs.any + costs.alike);
  };
  return part(costs_.nodes, nodes_, other.nodes) + part(costs_.edges, edges_, other.edges);
}

std::int64_t CountFilter::bound(const GraphStore& others, std::size_t k, std::int64_t limit) {
  const UniformCosts &node = costs_.nodes, &edge = costs_.edges;
  const std::int64_t node_pairs = std::min(nodes_, others[k].nodes);
  const std::int64_t edge_pairs = std::min(edges_, others[k].edges);
  std::int64_t total = size_bound(others[k]);
  if (total > limit) return total;
  total += node.alike * (node_pairs - node_classes_.shared(others.node_tallies(k)));
  if (total > limit) return total;
  // Two matched nodes keep no more edges than the lesser of their degrees.
  int ends = 0;
  const Degrees& degrees = others.degrees(k);
  for (std::size_t bin = 0; bin < degrees.size(); ++bin)
    ends += std::min(degrees_[bin], degrees[bin]);
  const std::int64_t kept = ends / 2;
  const std::int64_t alike = std::min(kept, edge_classes_.shared(others.edge_tallies(k)));
  return total + edge.any * (edge_pairs - kept) + edge.alike * (edge_pairs - alike);
}

}  // namespace ugm
