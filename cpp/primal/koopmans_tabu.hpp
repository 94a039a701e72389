// Robust tabu search (Taillard 1991) for costs flow[i, j] * distance[s, t]. It reads the two
// matrices, so a move takes n^2 steps in n^2 memory however many terms they stand for.
#pragma once

#include "core/budget.hpp"
#include "core/random.hpp"
#include "model/model.hpp"

namespace ugm {

class KoopmansTabu {
 public:
  KoopmansTabu(const Model& model, const std::vector<std::pair<int, int>>& fixed,
               std::uint64_t seed, Budget& budget);

  // Goes on for about this much work. Returns whether `best` has changed.
  bool run(Work work);
  const Labeling& best() const { return best_; }

 private:
  void restart();
  void step();
  void swap(int i, int j);
  double change(int i, int j) const;

  const Koopmans& costs_;
  Budget& budget_;
  Random random_;
  std::size_t n_;
  std::vector<int> movable_;
  Labeling now_, best_;
  double value_ = 0, run_best_ = 0, best_value_ = kInfinity;
  bool improved_ = false, symmetric_ = true;
  std::int64_t steps_ = 0, last_gain_ = 0;
  std::vector<double> gain_;  // [i, s]: what node i would pay at label s, the others staying
  std::vector<double> out_, in_;
  std::vector<std::int64_t> until_;  // [i, s]: the last step at which going back there is tabu
};

}  // namespace ugm
