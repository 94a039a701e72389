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
  void accept(const std::optional<Matching>& matching, const char* method = "rounding");
  // Goes on with the tree for about this much work.
  void search(Work work);
  // Tells the outlook what a proof still needs, if that is due. If it is out of reach, the
  // heuristics hunt for a while.
  void look_ahead();
  // The root has improved so much that waiting subproblems should start from it again.
  void renew_tree();

  // Takes a bound from elsewhere, and the end of a search from elsewhere with the assignments that
  // tie.
  void report(Total bound, const char* method = "ascent");
  void finish(std::vector<Assignment> ties);

  // Ascends, with rounding and heuristics, while that pays.
  void ascend_root();
  // The moves in their plain order: ascent while it pays, and then the tree to its end.
  Outcome run();

  // The gap is closed, or this grid has told all that it can.
  bool done() const { return ties_ || monitor_.bounds().closed(); }
  Outcome outcome() const;

  Total limit() const { return task_.grid.beyond(monitor_.bounds().wanted()); }
  Total bound() const { return bound_; }
  double gap() const { return static_cast<double>(limit() - bound_); }  // at the root
  // As a share of what it was before any ascent, given the best matching.
  double relative_gap() const {
    return gap() / static_cast<double>(std::max<Total>(1, limit() - first_bound_));
  }
  Precision precision() const { return precision_; }
  Scheduler& scheduler();  // for one round
  const Heuristics& heuristics() const { return heuristics_; }

  // A share of the work for heuristics, which falls as their last success recedes.
  double fading_share();
  double most_heuristic_share = 1;  // of the work in the tree

 private:
  void publish(const std::vector<Assignment>& assignments, const char* method);
  void forecast(Work basis);
  std::optional<double> work_by_trend(Work work);
  void plant_tree();
  void let_monitor_track();

  const Task& task_;
  Monitor& monitor_;
  std::shared_ptr<Relaxation> root_;
  Precision precision_;
  Heuristics heuristics_;
  Scheduler scheduler_;
  std::optional<Symmetry> symmetry_;
  Labeling hint_;
  TreeContext context_;
  std::shared_ptr<Tree> tree_;  // the monitor may list it after a limit has ended the attempt
  Work in_tree_ = 0, hunted_ = 0, looked_at_ = 0;
  Work start_, planted_at_ = 0;  // the solve's work without hunting, at the start and at the tree's
  Sum noted_ = kInfinity;        // the best energy, and the work by which it was known
  Work noted_at_ = 0;
  Total reported_ = 0;                           // the best bound from any move
  std::vector<std::pair<Work, Total>> trend_;    // that bound, by the work since the start
  Total first_bound_, bound_ = 0;                // before any ascent, and the root's best
  std::optional<std::vector<Assignment>> ties_;  // once the search has ended
};

}  // namespace ugm
