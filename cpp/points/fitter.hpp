// A step of expectation maximisation that lays a template on points: a soft matching, and then
// least squares for the pose and the bend.
#pragma once

#include "points/tree.hpp"

namespace ugm::points {

inline constexpr int kCandidates = 8;        // per point of the template
inline constexpr double kMostFound = 0.95;   // belief propagation is slow to settle on all points
inline constexpr double kLeastNoise = 0.01;  // in spacings: some bend is always left over
inline constexpr double kLeastExactNoise = 1e-6;  // without a bend

// As `Fit` in Python. In the plane, a matrix leaves the third axis as it is.
struct Fit {
  Matrix linear;
  Point shift;
  Matrix blur;
  Point heights;
  std::vector<double> bend;
  double found;
  double evidence = 0, price = 0;
};

struct Fitter {
  // Improves the fit. Its evidence is that from before the change. `clutter` is the density of
  // unrelated points at each target.
  void step(Fit& fit, const Tree& targets, const double* clutter) const;

  int dimensions, mode_count;
  std::vector<double> mean;        // by point and axis
  std::vector<double> modes;       // by point, axis and mode
  std::vector<Matrix> whiteners;   // of each point's own noise
  std::vector<double> presence;    // how often each point is there, compared with the others
  std::vector<double> generators;  // by generator, row and axis: [point, 1] times one is a move
  double radius;                   // of the targets
  bool learned;                    // whether the noise is about right, and the modes are standard
  bool exact;                      // whether there may be next to no noise, and next to no matches
};

}  // namespace ugm::points
