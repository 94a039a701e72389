// Each pair solved alone. The bounds add up to a bound for all, and the matchings suggest moves.
#pragma once

#include "multi/problem.hpp"

namespace ugm::multi {

class PairSolves {
 public:
  PairSolves(const MultiProblem& graphs, const Options& options, Budget& budget);

  // With a time limit, the pairs share `seconds`. If that is too little for a fair matching each,
  // they take more, and those that find the `deadline` passed stay unsolved. Never halts.
  void solve(const std::vector<int>& pairs, double seconds, double deadline);
  void bound_the_unsolved();

  const std::vector<Labeling>& matchings() const { return matchings_; }  // empty if unsolved
  double lower_bound() const;
  // Whether each pair's optimum is known, and the energy is their sum.
  bool proves(const Sum& energy) const;
  bool short_of_time() const;  // for any pair
  Work work() const;           // roughly what the solves have taken

 private:
  Options options_for(const Model& model, double seconds, double deadline) const;

  struct Outcome {
    double energy = kInfinity, lower_bound = -kInfinity;
    Status status = Status::kTimeLimit;
    Work work = 0;
  };

  const MultiProblem& graphs_;
  const Options& options_;
  Budget& budget_;
  std::vector<Labeling> matchings_;
  std::vector<Outcome> outcomes_;
};

}  // namespace ugm::multi
