// The exact bound that a point's dual values prove, and what it rules out.
#pragma once

#include "two_sided/program.hpp"

namespace ugm::two_sided {

// All numbers are in the program's units.
class DualBound {
 public:
  // Mends a copy of the dual values until they cover every reward, and raises their bound.
  DualBound(const Program& program, const Point& point, Budget& budget);

  // Kills the assignments and the rewards that no matching below `limit` has.
  void prune(Total limit, Point& point, Budget& budget);

  Total bound = kNoMatching;
  Duals duals;
  // A matching with an assignment costs at least the bound plus this. `prune` raises it.
  std::vector<Total> reduced;
  // One that attains the bound, but for the slack of its rewards and linking constraints.
  Choice matching;

 private:
  void cover_rewards();
  bool holds(const Point& point) const;

  const Program& program_;
  std::vector<Total> slack_;
};

}  // namespace ugm::two_sided
