// Messages between a node and the factors that keep each label to one node.
//
// They work like an auction. A factor holds one bid per node, and its minimum is minus the highest
// bid, or 0 for "unused". A node sees the highest bid of the others as the label's price. During a
// pass `price` holds the highest bid of the nodes visited so far and `rival` that of the nodes to
// come, so a whole pass costs one step per candidate.
#pragma once

#include "kernels/lanes.hpp"

namespace ugm {
namespace {

// Writes the price that each state of the node faces into `bid`.
template <class V>
UGM_INLINE void collect_prices(const Pass<V>& pass, int first, int stride, const int* live,
                               int live_count) {
  const int* label = pass.label + first;
  V *rival = pass.rival + first, *bid = pass.bid + first;
  for (int s = 0; s < stride; s += kLanes<V>) store(bid + s, splat<V>(0));
  for (int r = 0; r < live_count; ++r) {
    const int s = live[r];
    const V so_far = pass.price[label[s]];
    bid[s] = greater(so_far, rival[s]);
    if (pass.bidding) rival[s] = so_far;  // those are the nodes to come on the way back
  }
}

// Raises the node's bids by `raise` and enters them.
template <class V>
UGM_INLINE void place_bids(const Pass<V>& pass, int first, const int* live, int live_count,
                           V raise) {
  const int* label = pass.label + first;
  V* bid = pass.bid + first;
  for (int r = 0; r < live_count; ++r) {
    const int s = live[r];
    bid[s] += raise;
    pass.price[label[s]] = greater(pass.price[label[s]], bid[s]);
  }
}

}  // namespace
}  // namespace ugm
