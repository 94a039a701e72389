// The heuristics that go with the two-sided relaxation.
#pragma once

#include "core/random.hpp"
#include "two_sided/local_search.hpp"
#include "two_sided/relaxation.hpp"

namespace ugm::two_sided {

// Dives where the relaxation leads, and searches locally in case it leads nowhere.
class Diver final : public Improver {
 public:
  Diver(const TwoSided& root, std::uint64_t seed)
      : root_(root), terms_(root.terms()), random_(seed) {}

  std::optional<Labeling> step(const Labeling& best, Budget& budget) override;

 private:
  void dive(Budget& budget);
  void kick(Budget& budget);
  void round(const Subprogram& subprogram, Budget& budget);
  void finish(LocalSearch& search);

  const TwoSided& root_;
  const Terms& terms_;
  Random random_;
  Labeling given_;  // the last `best`
  Total given_total_ = kNoMatching;
  Choice current_;  // the latest of the best matchings seen, so that kicks wander among ties
  Total total_ = kNoMatching;
  Work dive_work_ = 0, local_work_ = 0;
};

}  // namespace ugm::two_sided
