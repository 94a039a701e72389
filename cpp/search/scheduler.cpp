#include "search/scheduler.hpp"

#include "core/batch.hpp"
#include "search/tuning.hpp"

namespace ugm {

using namespace tuning::tree;

// A worker's share is searched depth first, so that it hands back few subproblems.
Work Scheduler::round_work() const {
  if (task_.options.turn > 0) return kLongestSlot * task_.options.threads;
  return std::clamp(spent_ / kRoundsPerDoubling, kShortestSlot, kMostSlots * kLongestSlot);
}

Work Scheduler::slot_work() const {
  if (task_.options.turn > 0) return kLongestSlot;
  return std::clamp(round_work() / kEvenSlots, kShortestSlot, kLongestSlot);
}

int Scheduler::slots() const {
  const Work slots = round_work() / slot_work();
  if (iteration_work_ < kHeavyIteration || task_.options.turn > 0) return static_cast<int>(slots);
  return static_cast<int>(std::min(slots, 2 + spent_ / kHeavyRoundsPerDoubling / iteration_work_));
}

void Scheduler::run(std::size_t count, const std::function<void(std::size_t, Quota&)>& job) {
  const Work due = this->slots() > 1 ? heuristics_.due(heuristic_share) : 0;
  const std::size_t side = std::clamp<Work>(due / slot_work(), 0, kHeuristicSlots);
  run_slots(side, std::min(due, 4 * round_work()), count, job);
}

void Scheduler::improve(std::size_t count) {
  if (count == 1) return heuristics_.attempt();
  run_slots(count, static_cast<Work>(count) * slot_work(), 0, {});
  settle();
}

// The heuristics' `side` slots are longer, so they start first.
void Scheduler::run_slots(std::size_t side, Work side_work, std::size_t count,
                          const std::function<void(std::size_t, Quota&)>& job) {
  Monitor& monitor = task_.monitor;
  const std::int64_t left = monitor.iterations_left(), slots = static_cast<std::int64_t>(count);
  if (left == 0) throw Halt{Status::kIterationLimit};

  heuristics_.prepare(side);
  std::vector<Work> work(side + count), iterations(side + count), subproblems(side + count);
  const auto turn = [&](std::size_t k, const Stopped& stopped) {
    const double seconds = monitor.budget.seconds_left();
    Budget budget(seconds + kGraceSeconds, kEndless, [&] {
      if (stopped()) throw Halt{Status::kStopped};
    });
    Quota quota{budget, slot_work(), kEndless, 0, seconds};
    if (k < side) {
      quota.until = side_work / static_cast<Work>(side);
      heuristics_.run(k, quota);
    } else {
      quota.most_iterations = left / slots + (static_cast<std::int64_t>(k - side) < left % slots);
      job(k - side, quota);
    }
    work[k] = budget.spent();
    iterations[k] = quota.iterations;
    subproblems[k] = quota.subproblems;
  };
  run_batch(side + count, task_.options.threads, turn, [&] {
    monitor.poll();
    return false;
  });
  Work heavy = 0, heavy_slots = 0;
  for (std::size_t k = 0; k < work.size(); ++k) {
    if (k >= side && work[k] > kHeavyIteration) heavy += work[k], ++heavy_slots;
    unsettled_ += work[k];
    monitor.count_iterations(iterations[k]);
    monitor.ledger.count_subproblems(subproblems[k]);
  }
  if (count > 0) iteration_work_ = heavy / std::max<Work>(1, heavy_slots);
}

void Scheduler::settle() {
  heuristics_.collect();
  spent_ += unsettled_;
  task_.monitor.budget.take_over(std::exchange(unsettled_, 0));
  task_.monitor.budget.check();
  if (slots() > 1 || task_.monitor.bounds().closed()) return;
  while (heuristics_.step(heuristic_share)) {
  }
}

}  // namespace ugm
