// Simulated annealing from a good matching, too cool to lose its shape.
#pragma once

#include "core/random.hpp"
#include "two_sided/local_search.hpp"

namespace ugm::two_sided {

// The temperature follows the share of moves that go well uphill, which falls from stage to stage.
class Annealing {
 public:
  // The matching must be complete. It takes about this much work.
  Annealing(const Terms& terms, Choice start, double typical_reward, Work length,
            std::uint64_t seed);

  // Goes on for about this much work. Returns whether there is more to do.
  bool advance(Work work, Budget& budget);
  const Choice& best() const { return best_; }

 private:
  int stage(LocalSearch& search);

  const Terms& terms_;
  Random random_;
  Choice current_, best_;
  Total best_total_;
  double temperature_;  // a move that loses this much has half the chance
  Work length_, done_ = 0;
};

}  // namespace ugm::two_sided
