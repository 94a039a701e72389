// What debug builds assert of every sweep.
#pragma once

#include <cassert>
#include <exception>
#include <optional>

#include "message_passing/pair_beliefs.hpp"

namespace ugm {

// A matching's total under the reparametrised costs: what its nodes, tables and triplets hold.
template <class V>
Total reparametrised_total(const Dual<V>& dual, const States& x) {
  const Costs<V>& costs = *dual.costs;
  Total total = 0;
  for (int i = 0; i < costs.nodes(); ++i) {
    total += costs.unary[costs.first[i] + x[i]];
    for (const Arc& arc : dual.graph->arcs_of(i))
      total += dual.message[arc.own + x[i]] - dual.share[costs.first[i] + x[i]];
  }
  for (const Edge& edge : dual.graph->edges)
    total += pair_belief(dual, edge, x[edge.node[0]], x[edge.node[1]]) +
             dual.edge_minimum[dual.graph->arcs[edge.arc[0]].edge];
  for (const Triplet& triplet : dual.graph->triplets)
    for (int d = 0; d < 3; ++d) {
      const int i = triplet.node[lower_other(d)], j = triplet.node[upper_other(d)];
      total += dual.working[triplet.taken[d] + std::int64_t{x[i]} * costs.stride(j) + x[j]];
    }
  for (const Ternary<V>& t : costs.ternaries)
    total += t.at(x[t.node[0]], x[t.node[1]], x[t.node[2]]);
  return total;
}

// Lives for the length of a sweep. Its witness is the best of the first matchings that enumeration
// finds among the live states, which in a small subproblem is the optimum.
template <class V>
class SweepCheck {
 public:
#ifdef NDEBUG
  SweepCheck(const Dual<V>&, Total) {}
#else
  SweepCheck(const Dual<V>& dual, Total limit) : dual_(dual), total_(limit) {
    States x(dual.costs->nodes());
    std::vector<char> taken(dual.costs->labels());
    enumerate(0, x, taken);
  }

  ~SweepCheck() {
    if (!witness_ || std::uncaught_exceptions() > 0) return;
    const Costs<V>& costs = *dual_.costs;
    for (int i = 0; i < costs.nodes(); ++i) {
      assert(dual_.alive(i, (*witness_)[i]) && "pruning keeps every matching below the limit");
      assert(dual_.bound + dual_.reduced_cost(i, (*witness_)[i]) <= total_);
    }
    // Working tables are cut off at `top`, which can only lower a total.
    const Total kept = reparametrised_total(dual_, *witness_);
    assert((dual_.graph->triplets.empty() ? kept == total_ : kept <= total_) &&
           "a reparametrisation keeps every energy");
  }

 private:
  void enumerate(int node, States& x, std::vector<char>& taken) {
    const Costs<V>& costs = *dual_.costs;
    if (node == costs.nodes()) {
      steps_left_ -= static_cast<int>(costs.pairs.size());
      if (const Total total = costs.evaluate(x); total < total_) total_ = total, witness_ = x;
      return;
    }
    for (int k = 0, first = favourite(dual_, node); k < costs.count[node] && steps_left_ > 0; ++k) {
      x[node] = (first + k) % costs.count[node];
      char& label_taken = taken[costs.label_of(node, x[node])];
      if (label_taken || !dual_.alive(node, x[node])) continue;
      --steps_left_;
      label_taken = true;
      enumerate(node + 1, x, taken);
      label_taken = false;
    }
  }

  const Dual<V>& dual_;
  Total total_;
  std::optional<States> witness_;
  int steps_left_ = 1000;
#endif
};

}  // namespace ugm
