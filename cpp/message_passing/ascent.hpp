// The schedule of messages: one sweep of dual block coordinate ascent.
#pragma once

#include <cassert>

#include "message_passing/flow_factor.hpp"
#include "message_passing/triplet_factor.hpp"
#include "message_passing/tuning.hpp"

namespace ugm {

template <class V>
class Ascent {
 public:
  // With no tree to follow, ascent is `alone`, and has many triplets. They cost far more than a
  // pass, and one pass does not spread what they have found, so its passes are repeated.
  explicit Ascent(Budget& budget, bool alone = false) : budget_(budget), alone_(alone) {}

  // A forward and a backward pass over the nodes, then the triplets and the flow factor. Prunes the
  // states that cannot be part of a matching below `limit`, and stops once the bound reaches it.
  // Returns the flow factor's matching, if there is one.
  std::optional<States> sweep(Dual<V>& dual, Total limit) {
    ++dual.sweeps;
    std::optional<States> flow_matching;
    const Work end =
        budget_.spent() +
        (alone_ ? dual.graph->triplet_pass_work / tuning::alone::kTripletsPerPasses : 0);
    for (bool last = false; !last;) {
      for (bool forward : {true, false}) {
        if (dual.bound < limit) pass(dual, forward, limit);
        if (dual.bound >= limit) return std::nullopt;
      }
      last = budget_.spent() >= end;
      if (last && !dual.graph->triplets.empty()) triplets_.update(dual, alone_, budget_);
      if (dual.uniqueness != Uniqueness::kFlow) continue;
      flow_matching = update_flow(dual, budget_);
      if (!flow_matching) dual.bound = limit;
    }
    return flow_matching;
  }

 private:
  // Every table is minimised once in a pass and every node after its tables, so the sum of those
  // minima is a bound whatever the messages were before.
  void pass(Dual<V>& dual, bool forward, Total limit) {
    const Costs<V>& costs = *dual.costs;
    const FactorGraph& graph = *dual.graph;
    const bool bidding = dual.uniqueness == Uniqueness::kLabels;
    if (bidding) std::fill_n(dual.price.data(), dual.price.size(), 0);
    if (list_.size() < 2 * static_cast<std::size_t>(costs.widest)) list_.resize(2 * costs.widest);
    using namespace tuning::messages;
    const float tables = static_cast<float>(graph.arcs.size()) / static_cast<float>(costs.nodes());
    const float growth = std::clamp(kKeepPerTable * tables, kLeastKeepGrowth, kMostKeepGrowth);
    const float keep = std::min(kMostKeep, 1 + growth * static_cast<float>(dual.sweeps));
    const bool cached = costs.bytes() < kCacheBytes;
    Pass<V> pass{costs.first.data(),
                 costs.count.data(),
                 costs.label.data(),
                 graph.first_arc.data(),
                 graph.first_later_arc.data(),
                 graph.arcs.data(),
                 costs.tables.data(),
                 dual.working.data(),
                 dual.unary.data(),
                 dual.message.data(),
                 dual.reduced.data(),
                 dual.share.data(),
                 dual.bid.data(),
                 dual.rival.data(),
                 dual.price.data(),
                 dual.edge_minimum.data(),
                 dual.live.data(),
                 scratch_.at_least(costs.widest),
                 list_.data(),
                 costs.top,
                 static_cast<V>(std::min<Total>(limit - dual.bound, costs.dead())),
                 dual.uniqueness == Uniqueness::kTables ? 0.f : keep,
                 bidding,
                 forward,
                 0};
    for (int k = 0; k < costs.nodes(); ++k) {
      const int node = forward ? k : costs.nodes() - 1 - k;
      const Work stride = costs.stride(node);
      budget_.spend(60 + 2 * stride + graph.arcs_of(node).size() * (12 + stride / 8) +
                    Work{dual.live[node]} * graph.row_work[node] / 8);
      if (!cached && k + 1 < costs.nodes())
        costs.kernels->prefetch(pass, forward ? node + 1 : node - 1);
      costs.kernels->visit(pass, node);
    }
    for (Total minimum : dual.triplet_minimum) pass.total += minimum;
    for (int label = 0; label < costs.labels(); ++label) pass.total -= dual.price[label];
    assert(pass.total >= dual.bound && "a plain update never lowers the bound");
    dual.last_gain = pass.total - std::exchange(dual.bound, pass.total);
  }

  Budget& budget_;
  bool alone_;
  TripletFactors<V> triplets_;
  Buffer<V> scratch_;
  std::vector<int> list_;
};

}  // namespace ugm
