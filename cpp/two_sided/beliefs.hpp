// Finds a matching by belief propagation with reinforcement. docs/two-sided.md has the formulas.
#pragma once

#include "core/random.hpp"
#include "two_sided/terms.hpp"

namespace ugm::two_sided {

// It sees the rewards and no penalties. Between large sparse graphs, whose common part is nearly a
// forest, it finds what dives and local search cannot.
class Beliefs {
 public:
  Beliefs(const Terms& terms, double typical_reward, std::uint64_t seed, Budget& budget);

  void sweep(Budget& budget);
  int sweeps() const { return sweeps_; }
  // Assignments by falling chance, with no node or label twice.
  std::vector<int> likeliest(Budget& budget) const;

 private:
  // A reward as one of its assignments sees it.
  struct Link {
    int node, label;       // of the other assignment
    int back;              // the other's link
    float worth;           // the factor that the reward brings, less 1
    float offer;           // that, times the other's chance without this assignment
    float label_free = 1;  // the chance that no other link of this assignment has that label
  };
  struct Belief {
    double field;      // the logarithm of the factor that its own cost brings
    double weight;     // with its rewards; 0 once it is given up
    double node_free;  // 1 over the weight of the node's other assignments
    float chance = 0;  // its logarithm

    double demand() const { return weight * node_free; }
  };

  double rewards_factor(int assignment);
  void send(int assignment, float odds);
  Work visit(int node, double reinforcement);

  const Assignments& assignments_;
  Random random_;
  double reinforcement_;  // at the last sweep
  std::vector<int> first_link_{0}, order_;
  std::vector<Link> links_;
  std::vector<Belief> beliefs_;
  std::vector<double> demand_;            // on each label
  std::vector<float> label_sum_, share_;  // within a visit: per label, and per link
  int sweeps_ = 0;
};

}  // namespace ugm::two_sided
