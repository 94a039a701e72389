// Decides the bound, the gap and whether a matching is optimal. Nothing else does.
#pragma once

#include <optional>

#include "costs/scale.hpp"

namespace ugm {

class Certificate {
 public:
  // Matchings above `cutoff` are of no interest.
  Certificate(double tolerance, double cutoff) : tolerance_(tolerance), cutoff_(cutoff) {}

  // Each energy is `base` plus a multiple of the scale's unit, if it has one. The first unit
  // stays, and so does the smallest ordinary difference.
  void calibrate(const Scale& scale, const Sum& base);

  // Both return whether anything has changed. The bound need only hold for the matchings up to
  // `wanted`.
  bool lower_energy(const Sum& energy);
  bool raise_bound(const Sum& bound);

  bool has_matching() const { return energy_.value() < kInfinity; }
  const Sum& energy() const { return energy_; }
  const Sum& bound() const { return bound_; }
  double lower_bound() const;  // the bound, for users
  double gap() const { return energy_ - bound_; }

  // The highest energy that a search still has to look for.
  Sum wanted() const;
  // The gap that counts as optimal. With a unit it is only that unit's rounding error.
  double allowed_gap() const;
  // Whether a proof needs more than luck: rounded costs cannot meet a tolerance of 0.
  bool attainable() const { return scale_.unit > 0 || tolerance_ > 0; }

  bool optimal() const { return has_matching() && gap() <= allowed_gap(); }
  bool beyond_cutoff() const { return Sum(cutoff_) < bound_; }
  bool infeasible() const { return bound_.value() == kInfinity; }
  bool closed() const { return optimal() || beyond_cutoff() || infeasible(); }

 private:
  Sum rounded_up(const Sum& bound) const;

  double tolerance_, cutoff_;
  Scale scale_;
  std::optional<Sum> base_;
  Sum energy_ = kInfinity, bound_ = -kInfinity;
};

}  // namespace ugm
