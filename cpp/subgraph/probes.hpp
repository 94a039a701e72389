// Estimates the work of a search from random paths through its tree. A depth-first search does not
// come back to the top of its tree soon enough to tell from its own course.
#pragma once

#include "subgraph/descent.hpp"
#include "subgraph/instance.hpp"

namespace ugm::subgraph {

class Probes {
 public:
  Probes(const Pair& pair, std::unique_ptr<Space> space, const Subproblem& rules)
      : pair_(pair), space_(std::move(space)), descent_(*space_, rules) {}

  // The work of a whole search for values above `best`, if there are probes enough to tell. It
  // makes more of them, up to their share of the work that has been `searched`.
  std::optional<double> estimate(int best, const Mirrors* mirrors, Work searched, Budget& budget);

 private:
  const Pair& pair_;
  std::unique_ptr<Space> space_;
  Descent descent_;
  Random random_{0};
  int best_ = -1, count_ = 0;  // the probes for this value
  double sum_ = 0;
};

}  // namespace ugm::subgraph
