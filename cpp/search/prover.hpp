// The moves of a proof with one relaxation: ascent at the root, heuristics, and the tree.
#pragma once

#include "search/tree.hpp"

namespace ugm {

class Prover {
 public:
  Prover(const Task& task, std::shared_ptr<Relaxation> root, ImproverFactory improvers);

  // One iteration at the root. Returns whether another is likely to pay.
  bool ascend();
  // One attempt at a better matching, unless those have had this share of the work.
  bool improve(double share);
  // Takes what a relaxation's `round` returned.
  void accept(const std::optional<Matching>& matching);
  // Goes on with the tree for about this much work.
  void search(Work work);
  // The root has improved so much that waiting regions should start from it again.
  void renew_tree();

  // Takes a bound from elsewhere, and the end of a search from elsewhere with the picks that tie.
  void report(Total bound);
  void finish(std::vector<Pick> ties);

  // Ascends, with rounding and heuristics, while that pays.
  void ascend_root();
  // The moves in their plain order: ascent while it pays, and then the tree to its end.
  Outcome run();

  // The certificate is closed, or this grid has told all that it can.
  bool done() const { return ties_ || monitor_.certificate().closed(); }
  Outcome outcome() const;

  Total limit() const { return task_.grid.beyond(monitor_.certificate().wanted()); }
  Total bound() const { return bound_; }
  double gap() const { return static_cast<double>(limit() - bound_); }  // at the root
  // As a share of what it was before any ascent, given the best matching.
  double relative_gap() const {
    return gap() / static_cast<double>(std::max<Total>(1, limit() - first_bound_));
  }
  Precision precision() const { return precision_; }
  Crew& crew();  // for one round
  const Heuristics& heuristics() const { return heuristics_; }

  double most_heuristic_share = 1;  // of the work in the tree

 private:
  void publish(const std::vector<Pick>& picks);
  void plant_tree();

  const Task& task_;
  Monitor& monitor_;
  std::shared_ptr<Relaxation> root_;
  Precision precision_;
  Heuristics heuristics_;
  Crew crew_;
  std::optional<Symmetry> symmetry_;
  Labeling hint_;
  Forest forest_;
  std::optional<Tree> tree_;
  Total first_bound_, bound_ = 0;          // before any ascent, and the root's best
  std::optional<std::vector<Pick>> ties_;  // once the search has ended
};

}  // namespace ugm
