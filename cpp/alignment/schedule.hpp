// When the heuristics for flows times distances run.
#pragma once

#include "alignment/aligner.hpp"
#include "search/scheduler.hpp"

namespace ugm {

class Alignment {
 public:
  // The task's model must have networks.
  Alignment(const Task& task, const align::Aligner& aligner);

  // The quick attempts: a repair of the start and a grown matching, or on a small problem a step of
  // the local search.
  void begin();
  // Offers one of the graphs' labelings, and what a descent makes of it.
  void polish(const Labeling& labeling);
  // Goes on until the gap is closed, or the solve has done this much work.
  void improve_until(double work);

  const ImproverFactory improvers;

 private:
  bool has_gap() const { return !task_.monitor.bounds().closed(); }
  double spent() const { return static_cast<double>(task_.monitor.budget.spent()); }
  void offer(const Labeling& labeling);
  void repair(const Labeling& start, std::vector<int> witnesses);
  void anneal();
  std::size_t slots() const;

  const Task& task_;
  const align::Aligner& aligner_;
  Random random_;
  Heuristics heuristics_;
  Scheduler scheduler_;
  align::Annealing annealing_;  // of the next annealing of the whole
  double annealing_due_;        // the work at which it is due
  int annealings_ = 0;
};

}  // namespace ugm
