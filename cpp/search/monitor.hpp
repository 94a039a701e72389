// The best matching and the best bound of a solve, in the user's own costs, and its limits.
#pragma once

#include "search/options.hpp"

namespace ugm {

class Monitor {
 public:
  Monitor(const Model& model, const Options& options);
  Monitor(const Monitor&) = delete;

  // From here on, labelings come from the transposed model.
  void transpose();

  // Keeps the labeling if it is a matching that beats the best.
  bool offer(const Labeling& labeling);
  // No matching that beats the best has less than this energy.
  void raise_bound(const Sum& bound);
  // The tolerance is relative to how far the energy is above these: the trivial bound for the
  // status, and for stopping early the stricter one that includes the best linear assignment.
  void set_trivial_bound(const Sum& bound);
  void set_linear_bound(const Sum& bound);
  void count_iteration();

  bool has_matching() const { return energy_.value() < kInfinity; }
  const Labeling& best() const { return best_; }
  const Sum& energy() const { return energy_; }
  double gap() const { return std::max(0.0, energy_ - bound_); }
  double allowed_gap() const;
  bool closed() const { return has_matching() && gap() <= allowed_gap(); }
  bool within(double tolerance) const;  // of the distance to the trivial bound

  Result result(Status status);

  Budget budget;

 private:
  Progress progress() const;
  void record();
  void notify();
  void poll();

  const Model& model_;
  const Options& options_;
  bool transposed_ = false;
  Labeling best_;
  Sum energy_ = kInfinity, bound_ = -kInfinity;
  std::optional<Sum> trivial_, linear_;
  std::int64_t iterations_ = 0;
  std::vector<Progress> history_;
  double polled_ = 0, notified_ = 0;
};

}  // namespace ugm
