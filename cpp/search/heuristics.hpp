// Gives improvers their share of the work, on the calling thread or on a scheduler's slots.
#pragma once

#include "search/quota.hpp"
#include "search/relaxation.hpp"
#include "search/task.hpp"

namespace ugm {

// Improvers that give most of their steps to the specialist's, if there is one.
ImproverFactory with_specialist(const ImproverFactory& specialist, ImproverFactory general);

class Heuristics {
 public:
  Heuristics(const Task& task, ImproverFactory factory)
      : task_(task), factory_(std::move(factory)), start_(task.monitor.budget.spent()) {}

  // What they may still spend before they have had this share of all work since they began.
  Work due(double share) const;
  // Makes one attempt if any work is due, and returns whether it did.
  bool step(double share);
  // Makes one attempt.
  void attempt();
  // Whether the last better matching is recent.
  bool successful() const;

  // Each of `count` improvers may then run on a thread of its own, and `collect` must follow.
  void prepare(std::size_t count);
  void run(std::size_t index, Quota& quota);
  void collect();

 private:
  struct Member {
    std::unique_ptr<Improver> improver;
    Labeling best;  // of its last run
    Work work = 0;
  };

  const Task& task_;
  ImproverFactory factory_;
  std::vector<Member> members_;
  Work start_, work_ = 0, work_to_best_ = 0;
};

}  // namespace ugm
