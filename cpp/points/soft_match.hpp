// How likely each match is, when no point may be taken twice and any may be left out.
#pragma once

#include "points/tree.hpp"

namespace ugm::points {

// Rows of candidates. A matching weighs the product of its candidates' weights.
struct Candidates {
  std::vector<int> first{0}, target;
  std::vector<double> weight;
};

// Replaces each weight by the probability of its match, and returns the logarithm of all
// matchings' total weight. Both are estimates by belief propagation (Williams and Lau 2014).
double marginalise(Candidates& candidates, int targets, int rounds);

// Where a point is expected. Its whitened offset follows Student's t distribution, with
// kTailPower * 2 - dimensions degrees of freedom.
struct Source {
  Point centre;
  Metric metric;
  double odds;  // of being there at all
};

inline constexpr int kTailPower = 4;

// What a step of expectation maximisation needs. Offsets are whitened, and `weight`, `pull` and
// `scatter` count a far match for less, as the t distribution asks.
struct SoftMatch {
  std::vector<double> weight;  // per source
  std::vector<Point> pull;     // per source: the weighted sum of its offsets
  std::vector<double> taken;   // per target: the probability that it is matched
  Matrix scatter{};            // the weighted sum of all offsets' outer products
  double log_total = 0;
};

// `clutter` is the density of spurious points at each target.
SoftMatch soft_match(const std::vector<Source>& sources, const Tree& targets, const double* clutter,
                     int dimensions, int count);

}  // namespace ugm::points
