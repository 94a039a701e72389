// The search for the best matching of one set of nodes.
#pragma once

#include <functional>

#include "search/subproblem.hpp"

namespace ugm {

struct Goal {
  Total cutoff;     // only matchings below this are wanted
  Total slack = 0;  // a region this close to the cutoff is closed
  std::optional<std::vector<Pick>> best;
  Total floor = std::numeric_limits<Total>::max();  // the least bound of the regions closed so far
  std::function<void(const std::vector<Pick>&)> on_matching;
  std::function<void(Total)> on_bound;

  // Once the search has returned, no matching costs less.
  Total bound() const { return std::min(cutoff, floor); }

  void offer(std::vector<Pick> picks, Total value) {
    if (value >= cutoff) return;
    cutoff = value;
    best = std::move(picks);
    if (on_matching) on_matching(*best);
  }
};

}  // namespace ugm
