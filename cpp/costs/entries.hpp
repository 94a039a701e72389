// The scale of a network's entries, from which that of flows times distances follows.
#pragma once

#include "costs/scale.hpp"
#include "model/network.hpp"

namespace ugm {

// The greatest power of two that divides a positive number.
inline double binary_unit(double value) {
  return common_unit(value, std::ldexp(1, std::ilogb(value)));
}

// That of a linear problem in which each node pays one entry of its row in this layer, or 0.
Scale scale_of_entries(const Network& network, int layer, double tolerance, Budget& budget);

}  // namespace ugm
