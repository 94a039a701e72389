// The best dual values of the nodes and labels, given all others: a linear assignment by shortest
// augmenting paths, which starts from the given values and moves them little.
// costs/linear_assignment starts from zero. That is quicker, but with its values large problems
// need more branching.
#pragma once

#include "two_sided/program.hpp"

namespace ugm::two_sided {

// Updates `dual` and each assignment's `reduced` cost under it, which ends at 0 or above if the
// assignment is alive. Returns a matching without reduced costs, if there is any matching.
std::optional<Choice> optimise_row_duals(const Program& program, const std::uint8_t* alive,
                                         std::vector<Total>& dual, std::vector<Total>& reduced,
                                         Budget& budget);

}  // namespace ugm::two_sided
