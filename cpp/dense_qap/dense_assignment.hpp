// Linear assignment for the small square problems of a remainder, by shortest augmenting paths.
// Unlike costs/linear_assignment, it allocates nothing and starts from known prices, since it runs
// for every bound.
#pragma once

#include "dense_qap/remainder.hpp"

namespace ugm::dense_qap {

// Gives each free node a label among its live ones, at the least sum of cost[i, s], and returns
// that sum, or kNoMatching. The live entries of `cost` become reduced costs. It starts from the
// remainder's prices.
Total assign(const Remainder& rest, std::vector<Total>& cost, std::vector<int>& label_of,
             Budget& budget);

}  // namespace ugm::dense_qap
