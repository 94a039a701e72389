#include "search/crew.hpp"

#include "core/batch.hpp"
#include "core/tuning.hpp"

namespace ugm {

using namespace tuning::tree;

Work Crew::round_work() const {
  return std::clamp(spent_ / kRoundsPerDoubling, kShortestLane, kMostLanes * kLongestLane);
}

Work Crew::lane_work() const {
  return std::clamp(round_work() / kEvenLanes, kShortestLane, kLongestLane);
}

void Crew::run(std::size_t count, const std::function<void(std::size_t, Lane&)>& job) {
  const Work due = this->lanes() > 1 ? heuristics_.due(heuristic_share) : 0;
  const std::size_t side = std::clamp<Work>(due / lane_work(), 0, kHeuristicLanes);
  run_lanes(side, std::min(due, 4 * round_work()), count, job);
}

void Crew::improve(std::size_t count) {
  if (count == 1) return heuristics_.attempt();
  run_lanes(count, static_cast<Work>(count) * lane_work(), 0, {});
  settle();
}

// The heuristics' `side` lanes are longer, so they start first.
void Crew::run_lanes(std::size_t side, Work side_work, std::size_t count,
                     const std::function<void(std::size_t, Lane&)>& job) {
  Monitor& monitor = task_.monitor;
  const std::int64_t left = monitor.iterations_left(), lanes = static_cast<std::int64_t>(count);
  if (left == 0) throw Halt{Status::kIterationLimit};

  heuristics_.prepare(side);
  std::vector<Work> work(side + count), iterations(side + count);
  const auto turn = [&](std::size_t k, const Stopped& stopped) {
    const double seconds = monitor.budget.seconds_left();
    Budget budget(seconds + kGraceSeconds, kEndless, [&] {
      if (stopped()) throw Halt{Status::kStopped};
    });
    Lane lane{budget, lane_work(), kEndless, 0, seconds};
    if (k < side) {
      lane.until = side_work / static_cast<Work>(side);
      heuristics_.run(k, lane);
    } else {
      lane.most_iterations = left / lanes + (static_cast<std::int64_t>(k - side) < left % lanes);
      job(k - side, lane);
    }
    work[k] = budget.spent();
    iterations[k] = lane.iterations;
  };
  run_batch(side + count, task_.options.threads, turn, [&] {
    monitor.poll();
    return false;
  });
  for (std::size_t k = 0; k < work.size(); ++k) {
    unsettled_ += work[k];
    monitor.count_iterations(iterations[k]);
  }
}

void Crew::settle() {
  heuristics_.collect();
  spent_ += unsettled_;
  task_.monitor.budget.spend(std::exchange(unsettled_, 0));
  task_.monitor.budget.check();
  if (lanes() > 1 || task_.monitor.certificate().closed()) return;
  while (heuristics_.step(heuristic_share)) {
  }
}

}  // namespace ugm
