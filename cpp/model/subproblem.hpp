// What the taken and banned assignments of a subproblem allow.
#pragma once

#include "model/model.hpp"

namespace ugm {

// What `fixed` and `forbidden` leave of a problem.
Subproblem subproblem_of(const Options& options);
// Adds a subproblem to `fixed` and `forbidden`.
void impose(const Subproblem& subproblem, Options& options);

// Swaps nodes and labels. An unmatched node has no counterpart, and is left out.
Subproblem transposed(Subproblem subproblem);

class Allowed {
 public:
  explicit Allowed(const Subproblem& subproblem);

  bool operator()(Assignment assignment) const;
  bool operator()(const Labeling& labeling) const;

 private:
  std::vector<Assignment> taken_, banned_;  // sorted
};

// Whether it keeps `matches` and `rule`.
bool keeps_coupling_rules(const Labeling& labeling, const Options& options);

int count_matched(const Labeling& labeling);

}  // namespace ugm
