// The prover's part in foreseeing how long a proof takes, and in hunting once it is out of reach.
#include <cmath>

#include "search/prover.hpp"
#include "search/tuning.hpp"

namespace ugm {

void Prover::look_ahead() {
  Outlook& outlook = monitor_.outlook;
  if (!outlook.due() || done() || !task_.options.branch) return;
  const Work basis = monitor_.budget.spent() - hunted_;
  forecast(basis);
  const Work before = monitor_.budget.spent();
  const Work others = before - looked_at_;
  while (outlook.hunting() && !done() &&
         monitor_.budget.spent() - before < tuning::forecast::kHuntToOthers * others) {
    monitor_.count_iterations();
    monitor_.budget.spend(100);
    const Total wanted = limit();
    heuristics_.attempt();
    report(bound_);
    if (limit() < wanted && !done()) forecast(basis);
  }
  looked_at_ = monitor_.budget.spent();
  hunted_ += looked_at_ - before;
}

// `basis` is the work so far without hunting.
void Prover::forecast(Work basis) {
  std::optional<double> left;
  if (tree_) {
    tree_->goal.ceiling = limit();
    left = tree_->work_left(basis - planted_at_);
  }
  if (!left) left = work_by_trend(basis - start_);
  monitor_.outlook.expect(left ? std::optional(Forecast::of(*left, basis, relative_gap()))
                               : std::nullopt);
}

// Each doubling of the work is thought to raise the bound as much as the last one did.
std::optional<double> Prover::work_by_trend(Work work) {
  trend_.emplace_back(work, reported_);
  if (work < tuning::forecast::kFirstTrend) return std::nullopt;
  const auto half = std::find_if(trend_.rbegin(), trend_.rend(),
                                 [&](const auto& point) { return 2 * point.first <= work; });
  if (half == trend_.rend()) return std::nullopt;
  const Total doublings = (limit() - reported_) / std::max<Total>(1, reported_ - half->second);
  return std::ldexp(static_cast<double>(work), static_cast<int>(std::min<Total>(doublings, 100)));
}

}  // namespace ugm
