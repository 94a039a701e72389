// Where the search of flows times distances branches.
#pragma once

#include "dense_qap/remainder.hpp"

namespace ugm::dense_qap {

// Of the node or label whose assignments leave the least to search, the assignment with the least
// `excess`. Both arrays are indexed [i, s]. The remainder must have free nodes.
Assignment choose_assignment(const Remainder& rest, const std::vector<Total>& reduced,
                             const std::vector<float>& excess, Total gap);

}  // namespace ugm::dense_qap
