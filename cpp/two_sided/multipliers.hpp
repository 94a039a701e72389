// A relaxation's dual values in the model's own nodes and labels, as a proof file states them.
#pragma once

#include "two_sided/relaxation.hpp"

namespace ugm::two_sided {

// A matching with the assignment pays `value` less for it, and that much more in its term with
// whichever assignment has the row. Without an assignment, it is the price of a label.
struct Multiplier {
  int assignment;  // in Terms, or kNone
  int row;         // a node, or the number of nodes plus a label
  double value;    // in steps of the grid
};

// They cover only what is alive, so `ascend` must have had no limit. One may be listed in parts.
std::vector<Multiplier> multipliers_of(const TwoSided& relaxation, Budget& budget);

}  // namespace ugm::two_sided
