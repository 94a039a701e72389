// One step of sequential block coordinate ascent (TRW-S): all of a node's messages.
#pragma once

#include "kernels/label_factors.hpp"
#include "kernels/table_message.hpp"

namespace ugm {
namespace {

template <class V>
UGM_INLINE int list_live(const V* unary, int count, V dead, int* live) {
  int found = 0;
  for (int s = 0; s < count; ++s) {
    live[found] = s;
    found += unary[s] < dead;
  }
  return found;
}

// Writes each state's belief, the sum of its cost, price and messages, and returns the least.
template <class V>
UGM_INLINE V collect_beliefs(const Pass<V>& pass, int node, int stride, V* belief) {
  const int first = pass.first[node], degree = pass.first_arc[node + 1] - pass.first_arc[node];
  const V* messages = degree ? pass.message + pass.arcs[pass.first_arc[node]].own : nullptr;
  const Lanes<V> limit = splat<V>(4 * pass.top), dead = splat<V>(kDead * pass.top);
  Lanes<V> low = limit;
  for (int s = 0; s < stride; s += kLanes<V>) {
    const Lanes<V> unary = load(pass.unary + first + s);
    Lanes<V> sum = unary + load(pass.bid + first + s);
    for (std::size_t k = 0, at = s; k < static_cast<std::size_t>(degree); ++k, at += stride)
      sum = lesser(sum + load(messages + at), limit);
    sum = unary < dead ? lesser(sum, limit) : dead + limit;
    store(belief + s, sum);
    low = lesser(low, sum);
  }
  return least<V>(low);
}

// Asks for the tables that a node will read, for when they do not all fit in the cache.
template <class V>
void prefetch(const Pass<V>& pass, int node) {
  const int begin = pass.forward ? pass.first_later_arc[node] : pass.first_arc[node];
  const int end = pass.forward ? pass.first_arc[node + 1] : pass.first_later_arc[node];
  if (2 * pass.live[node] < pass.count[node]) return;
  for (const Arc* arc = pass.arcs + begin; arc != pass.arcs + end; ++arc) {
    const V* dense =
        arc->working >= 0 ? pass.working + arc->working : pass.tables[arc->table].dense;
    const std::size_t stride = pass.first[arc->to + 1] - pass.first[arc->to];
    const std::size_t size = dense ? lesser<std::size_t>(pass.count[node] * stride, 4096) : 0;
    for (std::size_t at = 0; at < size; at += 64 / sizeof(V)) UGM_PREFETCH(dense + at);
  }
}

template <class V>
void visit(Pass<V>& pass, int node) {
  const int first = pass.first[node], stride = pass.first[node + 1] - first;
  const int count = pass.count[node];
  V *unary = pass.unary + first, *reduced = pass.reduced + first;
  V *share = pass.share + first, *bid = pass.bid + first;
  const V top = pass.top, dead = kDead * top;

  const Arc* arcs = pass.arcs + pass.first_arc[node];
  const int earlier = pass.first_later_arc[node] - pass.first_arc[node];
  const int later = pass.first_arc[node + 1] - pass.first_later_arc[node];
  const int sends = pass.forward ? later : earlier;
  const float weight = 1 / (static_cast<float>(greater(1, greater(earlier, later))) + pass.keep);

  int* live = pass.list;
  int live_count = list_live(unary, count, dead, live);
  collect_prices(pass, first, stride, live, live_count);
  const V best = collect_beliefs(pass, node, stride, reduced);

  // Each table to come gets one share of the reduced costs. The rest lowers the node's bids.
  V* rest = pass.scratch;
  const Lanes<V> gone = splat(dead), gap = splat(pass.gap);
  Lanes<V> unchanged = splat<V>(0);
  for (int s = 0; s < stride; s += kLanes<V>) {
    const Lanes<V> excess = load(reduced + s) - best, before = load(unary + s);
    const Lanes<V> after = excess < gap ? before : gone, cost = excess < gap ? excess : gone;
    const Lanes<V> part = part_of<V>(cost, weight), left = cost - part * static_cast<V>(sends);
    unchanged = lesser(unchanged, before - after);
    store(unary + s, after);
    store(reduced + s, cost);
    store(share + s, part);
    store(rest + s, excess < gap ? left : gone);
    store(bid + s, load(bid + s) - left);
  }
  if (least<V>(unchanged) < 0) live_count = list_live(unary, count, dead, live);
  pass.live[node] = live_count;
  pass.total += best;

  if (pass.bidding) {  // the favourite label's bid goes halfway to where the second would win
    const int favourite = least_index(reduced, stride);
    rest[favourite] = dead;
    const V raise = lesser<V>(least(rest, stride) / 2, 2 * top - bid[favourite]);
    place_bids(pass, first, live, live_count, raise);
    pass.total += raise;
  }

  if (pass.forward) arcs += earlier;
  for (int k = 0; k < sends; ++k)
    send(pass, arcs[k], {pass.label + first, count, stride}, share, live, live_count);
}

}  // namespace
}  // namespace ugm
