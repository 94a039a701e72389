// Robust tabu search (Taillard 1991) for costs flow[i, j] * distance[s, t]. It reads the two
// matrices, so a move takes n^2 steps in n^2 memory however many terms they stand for.
#pragma once

#include "core/random.hpp"
#include "dual/relaxation.hpp"

namespace ugm::qap {

Labeling random_matching(int nodes, const std::vector<std::pair<int, int>>& fixed,
                         std::uint64_t seed);

class Tabu final : public Improver {
 public:
  Tabu(const Model& model, const std::vector<std::pair<int, int>>& fixed, std::uint64_t seed);

  // It follows a better `best`, which must not be empty, from its next restart on.
  std::optional<Labeling> step(const Labeling& best, Budget& budget) override;

 private:
  double value_of(const Labeling& labeling) const;
  void restart(Budget& budget);
  void move();
  void swap(int i, int j);
  double change(int i, int j) const;

  const Koopmans& costs_;
  Random random_;
  std::size_t n_;
  std::vector<int> movable_;
  Labeling now_, best_, given_;
  double value_ = 0, run_best_ = 0, best_value_ = kInfinity;
  Work work_ = 0;
  bool symmetric_ = true;
  std::int64_t moves_ = 0, last_gain_ = 0;
  std::vector<double> gain_;  // [i, s]: what node i would pay at label s, the others staying
  std::vector<double> out_, in_;
  std::vector<std::int64_t> until_;  // [i, s]: the last move at which going back there is tabu
};

}  // namespace ugm::qap
