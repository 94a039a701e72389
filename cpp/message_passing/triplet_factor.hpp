// Triplet factors: they make three tables agree, and carry ternary costs.
//
// An update takes all that the three tables have above their minima and returns the min-marginals:
// a third to the first table, half of what is left to the second, and the rest to the third.
#pragma once

#include "core/random.hpp"
#include "message_passing/dual.hpp"

namespace ugm {

template <class V>
class TripletFactors {
 public:
  // Must follow a backward pass. Among many triplets, any one order is far slower than ever new
  // ones.
  void update(Dual<V>& dual, bool shuffled, Budget& budget) {
    const Costs<V>& costs = *dual.costs;
    terms_.at_least(7 * static_cast<std::size_t>(costs.widest));
    std::vector<int> order(dual.graph->triplets.size());
    std::iota(order.begin(), order.end(), 0);
    if (shuffled) Random(dual.sweeps).shuffle(order);
    for (int k : order) {
      const Triplet& triplet = dual.graph->triplets[k];
      budget.spend(triplet_work(costs, triplet.node));
      dual.triplet_minimum[k] = update(dual, triplet, budget);
    }
    for (const Edge& edge : dual.graph->edges)
      if (edge.working >= 0) dual.mirror(edge);
  }

 private:
  Side<V> side(Dual<V>& dual, const Triplet& triplet, int d) {
    const Costs<V>& costs = *dual.costs;
    const Edge& edge = dual.graph->edges[triplet.edge[d]];
    const auto [i, j] = edge.node;
    const Arc& arc = dual.graph->arcs[edge.arc[0]];
    V *row_term = &terms_[2 * d * costs.widest], *column_term = row_term + costs.widest;
    const V minimum = dual.edge_minimum[triplet.edge[d]];
    const V *own = &dual.message[arc.own], *other = &dual.message[arc.other];
    const V* share = &dual.share[costs.first[j]];
    for (int s = 0, n = costs.stride(i); s < n; ++s) row_term[s] = -own[s] - minimum;
    for (int t = 0, n = costs.stride(j); t < n; ++t) column_term[t] = share[t] - other[t];
    return {&dual.working[edge.working],
            &dual.working[triplet.taken[d]],
            row_term,
            column_term,
            &dual.unary[costs.first[i]],
            &dual.unary[costs.first[j]],
            costs.count[i],
            costs.stride(j),
            costs.top};
  }

  // Returns the triplet's minimum.
  V update(Dual<V>& dual, const Triplet& triplet, Budget& budget) {
    const Costs<V>& costs = *dual.costs;
    const Kernels<V>& kernels = *costs.kernels;
    const auto [i, j, k] = triplet.node;
    const Side<V> sides[3] = {side(dual, triplet, 0), side(dual, triplet, 1),
                              side(dual, triplet, 2)};
    for (const Side<V>& each : sides) kernels.absorb(each);
    const V *jk = sides[0].taken, *ik = sides[1].taken, *ij = sides[2].taken;
    const std::size_t room = triplet_size(costs, triplet.node);
    V* others = others_.at_least(room);
    V* kj = transposed_.at_least(static_cast<std::size_t>(costs.count[k]) * costs.stride(j));
    kernels.transpose(jk, costs.count[j], costs.count[k], costs.top, kj);

    V minimum = 0;
    for (int d = 2; d >= 0; --d) {  // `others` is the rest of the triplet, minimised over node d
      live_.clear();
      for (int s = 0; s < costs.count[triplet.node[d]]; ++s)
        if (dual.alive(triplet.node[d], s)) live_.push_back(s);
      const V *left = d == 2 ? ik : ij, *right = d == 2 ? kj : d == 1 ? jk : ik;
      const int stride = costs.stride(d == 2 ? k : j);
      const int row_step = d == 0 ? 1 : stride, k_step = d == 0 ? stride : 1;
      kernels.min_plus(left, row_step, k_step, right, live_.data(), static_cast<int>(live_.size()),
                       sides[d].rows, sides[d].stride, others);
      if (triplet.ternary >= 0) {
        const Ternary<V>& ternary = costs.ternaries[triplet.ternary];
        budget.spend(static_cast<Work>(ternary.cells[d].size()) *
                     (10 + static_cast<Work>(live_.size())));
        add_ternary(ternary, d, sides[d], costs.top, others, [&](int a, int b, int s) {
          return left[std::int64_t{a} * row_step + std::int64_t{s} * k_step] +
                 right[std::int64_t{s} * sides[d].stride + b];
        });
      }
      if (d == 2) minimum = kernels.lowest(sides[d], others);
      kernels.release(sides[d], others, minimum, 1.f / static_cast<float>(d + 1));
    }
    return minimum;
  }

  // Corrects `others` for the ternary costs: cells with listed entries are minimised again.
  template <class Held>
  void add_ternary(const Ternary<V>& ternary, int d, const Side<V>& side, V top, V* others,
                   Held held) const {
    for (std::int64_t at = 0; at < std::int64_t{side.rows} * side.stride; ++at)
      others[at] += ternary.fill;
    const auto& cells = ternary.cells[d];
    for (auto cell = cells.begin(); cell != cells.end();) {
      const int a = cell->a, b = cell->b;
      const auto here = [&] { return cell != cells.end() && cell->a == a && cell->b == b; };
      V low = 3 * top;
      for (int s : live_) {
        while (here() && cell->state < s) ++cell;
        low = std::min<V>(
            low, held(a, b, s) + (here() && cell->state == s ? cell->value : ternary.fill));
      }
      while (here()) ++cell;
      others[std::int64_t{a} * side.stride + b] = low;
    }
  }

  Buffer<V> terms_, others_, transposed_;
  std::vector<int> live_;
};

}  // namespace ugm
