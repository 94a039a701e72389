// Momentum for the ascent. Coordinate ascent creeps along the same direction for hundreds of
// sweeps; carrying the messages on by a part of their last step gets there several times sooner.
// Any messages give a valid bound, but the bound may now fall from one sweep to the next.
#pragma once

#include "message_passing/dual.hpp"
#include "message_passing/tuning.hpp"

namespace ugm {

template <class V>
class Momentum {
 public:
  // Call after each sweep. Ascent that is `alone` goes on for thousands, and gets more momentum.
  void apply(Dual<V>& dual, bool alone, Budget& budget) {
    budget.spend(50 +
                 static_cast<Work>((dual.message.size() + dual.rival.size()) * sizeof(V) / 16));
    if (graph_ != dual.graph) {
      graph_ = dual.graph;
      message_ = dual.message;
      rival_ = dual.rival;
      streak_ = 0;
      last_ = dual.bound;
      return;
    }
    const float decay = alone ? tuning::alone::kAloneDecay : tuning::messages::kMomentumDecay;
    const float most = alone ? tuning::alone::kAloneMomentum : tuning::messages::kMostMomentum;
    streak_ = dual.bound >= last_ ? streak_ + 1 : streak_ * decay;
    last_ = dual.bound;
    const float part = std::min(most, streak_ / (streak_ + 1));
    const Costs<V>& costs = *dual.costs;
    costs.kernels->extrapolate(dual.message.data(), message_.data(), message_.size(), part,
                               2 * costs.top);
    costs.kernels->extrapolate(dual.rival.data(), rival_.data(), rival_.size(), part,
                               2 * costs.top);
    dual.bound = kNoBound;
  }

  std::size_t bytes() const { return (message_.size() + rival_.size()) * sizeof(V); }

 private:
  std::shared_ptr<const FactorGraph> graph_;
  Buffer<V> message_, rival_;
  Total last_ = kNoBound;
  float streak_ = 0;  // about how many sweeps in a row have raised the bound
};

}  // namespace ugm
