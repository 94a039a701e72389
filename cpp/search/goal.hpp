// What a tree search is looking for, and what it has found out.
#pragma once

#include <algorithm>

#include "costs/grid.hpp"
#include "search/relaxation.hpp"
#include "search/tree_size.hpp"

namespace ugm {

// A grid's rounding, and how much more of a gap may stay open.
struct Precision {
  Total objective_step = 1, rounding = 0, slack = 0;

  Total round_up(Total bound) const {
    return bound <= 0 ? 0 : (bound + objective_step - 1) / objective_step * objective_step;
  }
};

// The assignments of subproblems that hold no better matching as far as this grid can tell, or
// within the slack. A finer grid has only these left to search.
class Ties {
 public:
  void add(Total bound, const std::vector<Assignment>& assignments);
  void add(const Ties& other) { add(other.bound_, other.assignments_); }
  // Drops them if they have all become too dear.
  void keep_below(Total limit);

  Total bound() const { return bound_; }
  const std::vector<Assignment>& assignments() const { return assignments_; }

 private:
  Total bound_ = kNoMatching;
  std::vector<Assignment> assignments_;
  std::size_t distinct_ = 0;  // how many there were when repeats were last removed
};

struct Goal {
  Precision precision;
  Total ceiling = kNoMatching;  // only totals below this are wanted
  std::optional<Matching> best;
  Ties ties;
  TreeSize size;

  // A subproblem at or above the limit holds nothing of interest. One at or above the cutoff holds
  // nothing that is better on this grid.
  Total limit() const {
    if (!best) return ceiling;
    return std::min(ceiling, best->total + (precision.rounding > 0 ? precision.rounding
                                                                   : 1 - precision.objective_step));
  }
  Total cutoff() const { return best ? std::min(best->total, ceiling) : ceiling; }

  // How far a bound may rise, before it is rounded up, with its subproblem still open.
  Total gap_above(Total bound) const {
    const Total closing = std::min(limit(), cutoff() - precision.slack);
    return std::max<Total>(0, precision.round_up(closing) - precision.objective_step - bound);
  }

  // Of the subproblems that are closed.
  Total bound() const { return precision.round_up(std::min(cutoff(), ties.bound())); }

  void offer(Matching matching) {
    if (matching.total >= cutoff()) return;
    best = std::move(matching);
    ties.keep_below(limit());
  }
};

}  // namespace ugm
