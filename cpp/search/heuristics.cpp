#include "search/heuristics.hpp"

#include "core/random.hpp"
#include "search/tuning.hpp"

namespace ugm {
namespace {

struct Alternation final : Improver {
  std::optional<Labeling> step(const Labeling& best, Budget& budget) override {
    const bool its_turn = steps++ % tuning::heuristics::kGeneralEvery != 0;
    return (its_turn ? specialist : general)->step(best, budget);
  }

  std::unique_ptr<Improver> specialist, general;
  std::int64_t steps = 0;
};

}  // namespace

ImproverFactory with_specialist(const ImproverFactory& specialist, ImproverFactory general) {
  if (!specialist) return general;
  return [specialist, general](std::uint64_t seed) {
    auto both = std::make_unique<Alternation>();
    both->specialist = specialist(seed);
    both->general = general(seed);
    return both;
  };
}

Work Heuristics::due(double share) const {
  const auto others = static_cast<double>(task_.monitor.budget.spent() - start_ - work_);
  return static_cast<Work>(others * share / (1 - share)) - work_;
}

bool Heuristics::successful() const {
  return work_ < tuning::heuristics::kPersistence * work_to_best_;
}

bool Heuristics::step(double share) {
  if (due(share) <= 0) return false;
  attempt();
  return true;
}

void Heuristics::attempt() {
  prepare(1);
  Budget& budget = task_.monitor.budget;
  const Work start = budget.spent();
  const std::optional<Labeling> found =
      members_[0].improver->step(task_.monitor.incumbent(), budget);
  const bool better =
      found && *found != task_.monitor.incumbent() && task_.monitor.offer(*found, "heuristics");
  work_ += std::max<Work>(1, budget.spent() - start);
  if (better) work_to_best_ = work_;
}

void Heuristics::prepare(std::size_t count) {
  while (members_.size() < count)
    members_.push_back({factory_(task_.options.seed + Random(members_.size()).next())});
}

void Heuristics::run(std::size_t index, Quota& quota) {
  Member& member = members_[index];
  const Monitor& monitor = task_.monitor;
  Labeling best = monitor.incumbent();
  Sum energy = monitor.bounds().energy();
  while (!quota.over()) {
    quota.budget.spend(1);
    std::optional<Labeling> found = member.improver->step(best, quota.budget);
    if (!found || *found == best) continue;
    quota.budget.spend(monitor.energy_work());
    if (const Sum lower = task_.model.energy(*found); lower < energy) {
      energy = lower;
      member.best = best = std::move(*found);
    }
  }
  member.work = quota.budget.spent();
}

void Heuristics::collect() {
  for (Member& member : members_) {
    work_ += std::exchange(member.work, 0);
    const Labeling best = std::exchange(member.best, {});
    if (!best.empty() && task_.monitor.offer(best, "heuristics")) work_to_best_ = work_;
  }
}

}  // namespace ugm
