// Iterated local search: it disturbs its best matching, searches from there, and keeps the result
// unless that is worse.
#pragma once

#include "alignment/aligner.hpp"
#include "search/relaxation.hpp"

namespace ugm::align {

class Realigner final : public Improver {
 public:
  Realigner(const Aligner& aligner, std::uint64_t seed);

  // It follows a better `best` from its next run on.
  std::optional<Labeling> step(const Labeling& best, Budget& budget) override;

 private:
  // The ways to disturb a matching.
  enum Way { kShake, kPiece, kWhole, kBeam, kWays };

  void follow(const Labeling& best, Budget& budget);
  bool stalled() const;
  void begin_run(Budget& budget);
  Way next_way() const;
  void shake(Labeling& labeling);

  const Aligner& aligner_;
  const Graphs& graphs_;
  Random random_;
  double beam_width_;  // of the next beam search
  std::unique_ptr<LocalSearch> search_;
  Labeling best_, given_;
  double best_value_ = -kInfinity;  // since it last began anew
  double record_ = -kInfinity;      // of all that it has found or been given
  bool running_ = false, polished_ = false;
  Way way_ = kShake;
  Work work_ = 0, work_at_start_ = 0, work_at_gain_ = 0;
  int idle_runs_ = 0;
  double work_by_way_[kWays] = {}, gains_by_way_[kWays] = {};
};

}  // namespace ugm::align
