// Where the search of flows times distances branches.
//
// The subtree of an assignment (i, s) is estimated as
//   (1 - reduced cost / gap) * exp(-2 * interaction[i] * interaction[s] / that product's mean).
// It chooses the node or label with the least sum of these, and there the least excess.
#pragma once

#include "dense_qap/remainder.hpp"

namespace ugm::dense_qap {

// Of the node or label whose assignments leave the least to search, the assignment with the least
// `excess`. Both arrays are indexed [i, s]. The remainder must have free nodes.
Assignment choose_assignment(const Remainder& rest, const std::vector<Total>& reduced,
                             const std::vector<float>& excess, Total gap);

}  // namespace ugm::dense_qap
