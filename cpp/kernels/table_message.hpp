// The message from a node through a pair table to the other node.
#pragma once

#include "kernels/min_plus.hpp"
#include "kernels/sparse_message.hpp"

namespace ugm {
namespace {

// Hands `share` to the arc's table and passes the table's min-marginals on to the other node.
template <class V>
UGM_INLINE void send(Pass<V>& pass, const Arc& arc, States from, const V* share, const int* live,
                     int live_count) {
  const int first = pass.first[arc.to], stride = pass.first[arc.to + 1] - first;
  V *in = pass.scratch, *out = pass.message + arc.other;
  const V* own = pass.message + arc.own;
  const V* dense = arc.working >= 0 ? pass.working + arc.working : pass.tables[arc.table].dense;
  if (dense) {
    for (int s = 0; s < from.stride; s += kLanes<V>) store(in + s, load(share + s) - load(own + s));
    min_plus_row(in, 1, dense, stride, live, live_count, out);
  } else {
    const V* unary = pass.unary + (share - pass.share);
    const Lanes<V> dead = splat<V>(kDead * pass.top);
    for (int s = 0; s < from.stride; s += kLanes<V>)
      store(in + s, load(unary + s) < dead ? load(share + s) - load(own + s) : dead);
    sparse_message(pass.tables[arc.table], pass.tables[arc.table ^ 1], from,
                   {pass.label + first, pass.count[arc.to], stride}, pass.top, in, live, live_count,
                   pass.list + from.stride, out);
  }
  const V minimum = least(out, stride);
  for (int t = 0; t < stride; t += kLanes<V>) store(out + t, load(out + t) - minimum);
  pass.edge_minimum[arc.edge] = minimum;
  pass.total += minimum;
}

}  // namespace
}  // namespace ugm
