// The heuristics that go with the two-sided relaxation.
#pragma once

#include "two_sided/annealing.hpp"
#include "two_sided/beliefs.hpp"
#include "two_sided/relaxation.hpp"

namespace ugm::two_sided {

// Dives where the relaxation leads, and searches locally in case it leads nowhere. Where its gap
// stays wide, belief propagation finds a fresh matching time and again, and annealing improves it.
class Diver final : public Improver {
 public:
  Diver(const TwoSided& root, std::uint64_t seed)
      : root_(root), terms_(root.terms()), random_(seed) {}

  std::optional<Labeling> step(const Labeling& best, Budget& budget) override;

 private:
  bool beliefs_are_due() const;
  void believe(Budget& budget);
  void anneal(Budget& budget);
  void dive(Budget& budget);
  void kick(Budget& budget);
  void round(const Subprogram& subprogram, Budget& budget);
  bool finish(LocalSearch& search);

  const TwoSided& root_;
  const Terms& terms_;
  Random random_;
  Labeling given_;  // the last `best`
  Total given_total_ = kNoMatching;
  Choice current_;  // the latest of the best matchings seen, so that kicks wander among ties
  Total total_ = kNoMatching;
  Work dive_work_ = 0, local_work_ = 0, belief_work_ = 0;

  // The run that is under way, and the best matching of its beliefs.
  std::optional<Beliefs> beliefs_;
  std::optional<Annealing> annealing_;
  Choice believed_;
  Total believed_total_ = kNoMatching;
};

}  // namespace ugm::two_sided
