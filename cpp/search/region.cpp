// The search of one region of a tree: ascend, split into parts, round and branch.
#include <cassert>

#include "search/tree.hpp"

namespace ugm {
namespace {

void append(std::vector<Pick>& picks, const std::vector<Pick>& more) {
  picks.insert(picks.end(), more.begin(), more.end());
}

void append_alive(std::vector<Pick>& picks, const Relaxation& relaxation) {
  for (const ReducedCost& alive : relaxation.reduced_costs()) picks.push_back(alive.pick);
}

}  // namespace

void Tree::explore(Stack& stack, Goal& aim, Lane& lane) const {
  while (!stack.empty() && !lane.over()) {
    Region& region = stack.back();
    bool open = region.bound < aim.limit();
    if (open && !region.warm) warm_up(region);
    if (open && !region.warm->parts.empty()) {
      next_part(region, aim).dive(lane);
      open = collect_part(region, aim);
    } else if (open) {
      open = iterate(stack, aim, lane);
    }
    if (!open) stack.pop_back();
  }
}

void Tree::warm_up(Region& region) const {
  region.warm.reset(new Region::Warm{root_->clone()});
  for (const auto& [pick, take] : region.path) region.warm->relaxation->restrict(pick, take);
}

bool Tree::iterate(Stack& stack, Goal& aim, Lane& lane) const {
  Region& region = stack.back();
  split(region, aim, lane);
  Region::Warm& warm = *region.warm;
  if (!warm.parts.empty()) return true;
  const Total paid = warm.solved.total - warm.unproven;
  lane.count_iteration();
  const bool rising = warm.relaxation->ascend(aim.limit() - paid, lane.budget);
  if (!raise(region, paid + aim.precision.round_up(warm.relaxation->bound()), aim)) return false;
  return rising || branch(stack, aim, lane.budget);
}

// A region that can hold only ties is closed, and leaves its picks for a finer grid.
bool Tree::raise(Region& region, Total bound, Goal& aim) const {
  region.bound = std::max(region.bound, bound);
  if (region.bound >= aim.limit()) return false;
  if (region.bound < aim.cutoff() - aim.precision.slack) return true;
  const Region::Warm& warm = *region.warm;
  std::vector<Pick> picks = warm.solved.picks;
  append(picks, warm.ties.picks());
  if (warm.relaxation) append_alive(picks, *warm.relaxation);
  for (const auto& part : warm.parts) append_alive(picks, *part->root_);
  aim.ties.add(region.bound, picks);
  return false;
}

void Tree::offer(const Region& region, std::optional<Matching> rest, Goal& aim) {
  const Matching& solved = region.warm->solved;
  if (!rest || rest->total + solved.total >= aim.cutoff()) return;
  append(rest->picks, solved.picks);
  aim.offer({std::move(rest->picks), rest->total + solved.total});
}

// One side takes the pick. The other bans it, with all picks that a symmetry turns it into.
bool Tree::branch(Stack& stack, Goal& aim, Budget& budget) const {
  Region& region = stack.back();
  Region::Warm& warm = *region.warm;
  const Total paid = warm.solved.total - warm.unproven;
  const std::optional<Pick> pick = warm.relaxation->branching_pick(aim.limit() - paid, budget);
  const std::optional<Matching> rounded =
      warm.relaxation->round(aim.cutoff() - warm.solved.total, budget);
  offer(region, rounded, aim);
  if (rounded && rounded->total == kNoMatching) return false;
  if (!pick) {
    [[maybe_unused]] const bool open = rounded && raise(region, paid + rounded->total, aim);
    assert(!open);
    return false;
  }
  if (!raise(region, region.bound, aim)) return false;

  std::vector<Pick> banned{*pick};
  if (region.symmetric) {
    std::vector<Pick> taken = forest_.fixed;
    for (const Decision& decision : region.path)
      if (decision.take) taken.push_back(decision.pick);
    Symmetry::Orbit orbit = forest_.symmetry->orbit(*pick, taken, budget);
    banned = std::move(orbit.picks);
    region.symmetric = !orbit.rigid;
  }
  budget.spend(300 + static_cast<Work>(warm.relaxation->bytes() / 16));
  Region child{region.path, region.bound, region.symmetric};
  child.warm.reset(
      new Region::Warm{warm.relaxation->clone(), {}, 0, warm.solved, warm.unproven, warm.ties});
  child.path.push_back({*pick, true});
  child.warm->relaxation->restrict(*pick, true);
  for (Pick ban : banned) {
    region.path.push_back({ban, false});
    warm.relaxation->restrict(ban, false);
  }
  stack.push_back(std::move(child));
  return true;
}

// Independent parts get trees of their own, so that their gaps do not multiply. The largest stays
// with the region, unless that is the root: all that start from it again would repeat the parts.
void Tree::split(Region& region, Goal& aim, Lane& lane) const {
  Region::Warm& warm = *region.warm;
  std::vector<std::unique_ptr<Relaxation>> parts = warm.relaxation->split(lane.budget);
  if (parts.empty()) return;
  region.symmetric = false;
  const auto bound = [&](Relaxation& part) {
    part.ascend(kNoMatching, lane.budget);
    return std::min(aim.limit(), aim.precision.round_up(part.bound()));
  };
  warm.rest = 0;
  if (region.path.empty())
    parts.insert(parts.begin(), std::move(warm.relaxation));
  else
    warm.rest = bound(*warm.relaxation);
  for (std::unique_ptr<Relaxation>& part : parts) {
    bound(*part);
    if (!warm.parts.empty())
      warm.rest = std::min(kNoMatching, warm.rest + warm.parts.back()->bound());
    warm.parts.push_back(std::make_unique<Tree>(std::move(part), forest_, aim.precision));
  }
}

Tree& Tree::next_part(Region& region, const Goal& aim) const {
  Region::Warm& warm = *region.warm;
  Goal& inner = warm.parts.back()->goal;
  const Total others = warm.solved.total - warm.unproven + warm.rest;
  inner.ceiling = std::min(inner.ceiling, aim.limit() - others);
  inner.precision.slack = std::max<Total>(0, aim.precision.slack - warm.unproven) /
                          static_cast<Total>(warm.parts.size() + 1);
  return *warm.parts.back();
}

bool Tree::collect_part(Region& region, Goal& aim) const {
  Region::Warm& warm = *region.warm;
  const Tree& part = *warm.parts.back();
  if (!raise(region, warm.solved.total - warm.unproven + warm.rest + part.bound(), aim))
    return false;
  if (!part.finished()) return true;
  assert(part.goal.best);  // or its bound would have closed the region
  append(warm.solved.picks, part.goal.best->picks);
  warm.solved.total += part.goal.best->total;
  warm.unproven += part.goal.best->total - part.bound();
  warm.ties.add(part.goal.ties);
  warm.parts.pop_back();
  if (!warm.parts.empty()) {
    warm.rest -= warm.parts.back()->bound();
    return true;
  }
  if (warm.relaxation) {
    offer(region, warm.relaxation->restriction(forest_.hint), aim);
    return true;
  }
  offer(region, Matching{}, aim);
  return raise(region, region.bound, aim);
}

}  // namespace ugm
