// Spreads a round of the tree and the heuristics over the threads.
//
// A round has a number of slots that depends only on the work done so far. Each starts from what
// was known when the round began, and their results are merged in order. So the threads decide
// only how soon a round ends, never what it finds.
#pragma once

#include "search/heuristics.hpp"

namespace ugm {

class Scheduler {
 public:
  Scheduler(const Task& task, Heuristics& heuristics) : task_(task), heuristics_(heuristics) {}

  // How many slots the next round may give a tree.
  int slots() const;
  void run(std::size_t count, const std::function<void(std::size_t, Quota&)>& job);
  // A round of the heuristics alone, on this many slots.
  void improve(std::size_t count);
  // Takes in the heuristics' matchings and counts the round's work. Call it once the round's other
  // results are safe with the monitor, because a limit may end the solve here.
  void settle();

  double heuristic_share = 0;

 private:
  void run_slots(std::size_t side, Work side_work, std::size_t count,
                 const std::function<void(std::size_t, Quota&)>& job);
  Work round_work() const;
  Work slot_work() const;

  const Task& task_;
  Heuristics& heuristics_;
  Work spent_ = 0, unsettled_ = 0;
  Work iteration_work_ = 0;  // the mean of the last round's heavy slots
};

}  // namespace ugm
