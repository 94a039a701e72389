// Estimates the work that is left in a tree, from the subproblems that it has searched.
//
// The tree is taken for a branching process. A subproblem inherits a gap, costs some work, and
// gains some of the gap. If a gap is left, it has two children. Work and gain are drawn from the
// visits at similar gaps, those of takes and of bans apart.
#pragma once

#include <optional>
#include <vector>

#include "core/budget.hpp"
#include "core/total.hpp"

namespace ugm {

class TreeSize {
 public:
  // A subproblem that begins with this much between its bound and the highest total of interest.
  struct Start {
    Total gap;
    bool take;  // its last decision
  };
  struct Visit {
    Start start;
    Total gain;  // more than the gap if it closed
    Work work;
  };

  void add(const Visit& visit);
  void add(const TreeSize& other);

  Work work() const { return work_; }  // of all visits
  // Below these subproblems. Nothing until both a take and a ban have been visited.
  std::optional<double> work_below(const std::vector<Start>& open) const;

 private:
  void thin();

  std::vector<Visit> visits_;  // a sample, the oldest first
  Work work_ = 0;
};

}  // namespace ugm
