// Chooses the kernels that this processor can run.
#pragma once

#include <string>
#include <vector>

#include "kernels/kernels.hpp"

namespace ugm {

// Widest first.
const std::vector<const KernelSet*>& available_kernels();

// The set of that name, or the widest for an empty name.
const KernelSet& kernels_named(const std::string& name);

template <class V>
const Kernels<V>& kernels_for(const KernelSet& set) {
  if constexpr (sizeof(V) == 4)
    return set.narrow;
  else
    return set.wide;
}

}  // namespace ugm
