// From a point's amounts to a matching.
#pragma once

#include "two_sided/local_search.hpp"
#include "two_sided/program.hpp"

namespace ugm::two_sided {

// Takes picks one by one into an empty `search`: first those that are likeliest given the ones
// taken, so that a blend of several matchings yields one of them. `random`, if any, blurs the
// order. Nodes may be left without a pick.
void grow_matching(const Region& region, Random* random, LocalSearch& search, Budget& budget);

}  // namespace ugm::two_sided
