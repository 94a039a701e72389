// Where the search of flows times distances branches.
#pragma once

#include "qap/remainder.hpp"

namespace ugm::qap {

// Of the node or label whose picks leave the least to search, the pick with the least `excess`.
// Both arrays are indexed [i, s]. The remainder must have free nodes.
Pick choose_pick(const Remainder& rest, const std::vector<Total>& reduced,
                 const std::vector<float>& excess, Total gap);

}  // namespace ugm::qap
