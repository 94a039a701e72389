// What the checks have in common.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "kernels/dispatch.hpp"
#include "solve/solve.hpp"

namespace ugm {

inline void expect(bool holds, const char* what, int seed) {
  if (holds) return;
  std::fprintf(stderr, "failed with seed %d: %s\n", seed, what);
  std::exit(1);
}

// Every method with every set of kernels, in turn.
inline Options options_for(int seed) {
  constexpr int kMethods = 5;
  Options options;
  options.method = static_cast<Method>(seed % kMethods);
  options.kernels = available_kernels()[seed / kMethods % available_kernels().size()]->name;
  options.seed = seed;
  return options;
}

// How many of a check's seeds to run. Under sanitizers, .ci/run has time for only a quarter.
inline int seeds(int all) { return std::getenv("UGM_QUICK") ? (all + 3) / 4 : all; }

}  // namespace ugm
