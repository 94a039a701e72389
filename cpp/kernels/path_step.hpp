// One step of Dijkstra's search through a dense matrix.
#pragma once

#include "kernels/lanes.hpp"

namespace ugm {
namespace {

int path_step(const PathSearch& search, const std::int64_t* row, std::int64_t base, int node) {
  using V = std::int64_t;
  constexpr V kPlaces[kPad] = {0, 1, 2, 3, 4, 5, 6, 7};
  const V* price = search.price;
  V *distance = search.distance, *via = search.via;
  const Lanes<V> from = splat<V>(node), far = splat(kUnreached);
  Lanes<V> low = far, where = splat<V>(0), places = load(kPlaces);
  for (int s = 0, stride = search.stride; s < stride; s += kLanes<V>, places += kLanes<V>) {
    const Lanes<V> cost = load(row + s), paid = load(price + s), known = load(distance + s);
    const Lanes<V> to = (cost | paid) < 0 ? far : cost + paid + base, now = lesser(to, known);
    store(via + s, to < known ? from : load(via + s));
    store(distance + s, now);
    where = now < low ? places : where;
    low = lesser(low, now);
  }
  const V nearest = least<V>(low);
  return nearest == kUnreached ? -1 : static_cast<int>(least<V>(low == nearest ? where : far));
}

}  // namespace
}  // namespace ugm
