// Each pair solved alone. The bounds add up to a bound for all, and the matchings suggest moves.
#pragma once

#include "multi/collection.hpp"

namespace ugm::multi {

class PairSolves {
 public:
  PairSolves(const Collection& graphs, const Options& options, Budget& budget);

  // With a time limit, the pairs share `seconds`. If that is too little for a fair matching each,
  // they take more, and those that find the `deadline` passed stay unsolved. Never halts.
  void solve(const std::vector<int>& pairs, double seconds, double deadline);
  void bound_the_unsolved();

  const std::vector<Labeling>& matchings() const { return matchings_; }  // empty if unsolved
  double lower_bound() const;
  bool proves(
      const Sum& energy) const;  // whether each pair's optimum is known, and it is their sum
  bool short_of_time() const;    // for any pair
  Work work() const;             // roughly what the solves have taken

 private:
  Options options_for(const Model& model, double seconds, double deadline) const;

  struct Outcome {
    double energy = kInfinity, lower_bound = -kInfinity;
    Status status = Status::kTimeLimit;
    Work work = 0;
  };

  const Collection& graphs_;
  const Options& options_;
  Budget& budget_;
  std::vector<Labeling> matchings_;
  std::vector<Outcome> outcomes_;
};

}  // namespace ugm::multi
