#include "model/packed_problems.hpp"

namespace ugm {
namespace {

// The edges that are not padding.
struct TrueEdges {
  TrueEdges(const Index* edges, Index count) {
    for (Index e = 0; e < count; ++e) {
      if (edges[2 * e] == -1 && edges[2 * e + 1] == -1) continue;
      place.push_back(e);
      ends.insert(ends.end(), edges + 2 * e, edges + 2 * e + 2);
    }
  }
  Index size() const { return static_cast<Index>(place.size()); }

  std::vector<Index> place, ends;
};

}  // namespace

Model PackedProblems::model(const Shape& shape, const Place& place) const {
  UnmatchedCosts unmatched;
  if (price_count == 1)
    unmatched.emplace(shape.nodes, *prices);
  else if (price_count == shape.nodes)
    unmatched.emplace(prices, prices + price_count);
  else if (price_count >= 0)
    reject("unmatched_cost must have shape (", shape.nodes, ",), not (", price_count, ",)");
  std::vector<double> copy;
  const double* costs = node_costs + place.node_costs;
  if (shape.labels < shape.columns) {
    for (Index i = 0; i < shape.nodes; ++i, costs += shape.columns)
      copy.insert(copy.end(), costs, costs + shape.labels);
    costs = copy.data();
  }
  Builder builder =
      dense_unary("node_costs", costs, shape.nodes, shape.labels, std::move(unmatched));
  if (shape.edges1 == 0 && shape.edges2 == 0) return builder.finish();

  const TrueEdges one(edges1 + place.edges1, shape.edges1),
      two(edges2 + place.edges2, shape.edges2);
  costs = edge_costs + place.edge_costs;
  if (one.size() < shape.edges1 || two.size() < shape.edges2) {
    copy.clear();
    for (Index a : one.place) {
      Pace::spend(5 * two.size());
      for (Index b : two.place) copy.push_back(costs[a * shape.edges2 + b]);
    }
    costs = copy.data();
  }
  add_edge_costs(builder, one.ends.data(), one.size(), two.ends.data(), two.size(), costs);
  return builder.finish();
}

void PackedProblems::mark_paid(const Shape& shape, const Place& place, const Index* labels,
                               double* nodes, double* edges, double* unmatched) const {
  for (Index i = 0; i < shape.nodes; ++i)
    if (labels[i] != kUnmatched)
      nodes[place.node_costs + i * shape.columns + labels[i]] = 1;
    else if (price_count > 0)
      ++unmatched[price_count == 1 ? 0 : i];
  const Index *one = edges1 + place.edges1, *two = edges2 + place.edges2;
  for (Index a = 0; a < shape.edges1; ++a) {
    if (one[2 * a] < 0) continue;
    const Index s = labels[one[2 * a]], t = labels[one[2 * a + 1]];
    if (s == kUnmatched || t == kUnmatched) continue;
    for (Index b = 0; b < shape.edges2; ++b)
      if (two[2 * b] == s && two[2 * b + 1] == t)
        edges[place.edge_costs + a * shape.edges2 + b] = 1;
  }
}

}  // namespace ugm
