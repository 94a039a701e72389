// The search of one subproblem of a tree: ascend, split into parts, round and branch.
#include <cassert>

#include "search/tree.hpp"

namespace ugm {
namespace {

void append(std::vector<Assignment>& assignments, const std::vector<Assignment>& more) {
  assignments.insert(assignments.end(), more.begin(), more.end());
}

// Those whose reduced cost is below `gap`.
void append_alive(std::vector<Assignment>& assignments, const Relaxation& relaxation,
                  Total gap = kNoMatching) {
  for (const auto& [assignment, cost] : relaxation.reduced_costs())
    if (cost < gap) assignments.push_back(assignment);
}

}  // namespace

void Tree::explore(Stack& stack, Goal& aim, Quota& quota) const {
  while (!stack.empty() && !quota.over()) {
    OpenSubproblem& subproblem = stack.back();
    bool open = subproblem.bound < aim.limit();
    if (open && !subproblem.warm) warm_up(subproblem);
    if (open && !subproblem.warm->parts.empty()) {
      const Work start = quota.budget.spent();
      next_part(subproblem, aim).dive(quota);
      subproblem.work += quota.budget.spent() - start;
      open = collect_part(subproblem, aim);
    } else if (open) {
      open = iterate(stack, aim, quota);
    }
    if (open) continue;
    record(stack.back(), true, aim);
    stack.pop_back();
  }
}

// Of a subproblem that has been closed, or has branched.
void Tree::record(OpenSubproblem& subproblem, bool closed, Goal& aim) {
  const Total gap = aim.gap_above(subproblem.inherited);
  const Total gain = std::max(subproblem.reached - subproblem.inherited, closed ? gap + 1 : 0);
  if (!subproblem.path.empty() && subproblem.work > 0)
    aim.size.add({{gap, subproblem.took()}, gain, subproblem.work});
  subproblem.inherited = subproblem.reached;
  subproblem.work = 0;
}

void Tree::warm_up(OpenSubproblem& subproblem) const {
  subproblem.warm.reset(new OpenSubproblem::Warm{root_->clone()});
  for (const auto& [assignment, take] : subproblem.path)
    subproblem.warm->relaxation->restrict(assignment, take);
}

bool Tree::iterate(Stack& stack, Goal& aim, Quota& quota) const {
  OpenSubproblem& subproblem = stack.back();
  split(subproblem, aim, quota);
  OpenSubproblem::Warm& warm = *subproblem.warm;
  if (!warm.parts.empty()) return true;
  const Total paid = warm.solved.total - warm.unproven;
  quota.count_iteration();
  const Work start = quota.budget.spent();
  const bool rising = warm.relaxation->ascend(aim.limit() - paid, quota.budget);
  subproblem.work += quota.budget.spent() - start;
  subproblem.reached = std::max(subproblem.reached, paid + warm.relaxation->bound());
  if (!raise(subproblem, paid + aim.precision.round_up(warm.relaxation->bound()), aim))
    return false;
  return rising || branch(stack, aim, quota);
}

// A subproblem that can hold only ties is closed, and leaves its assignments for a finer grid.
bool Tree::raise(OpenSubproblem& subproblem, Total bound, Goal& aim) const {
  subproblem.bound = std::max(subproblem.bound, bound);
  if (subproblem.bound >= aim.limit()) return false;
  if (subproblem.bound < aim.cutoff() - aim.precision.slack) return true;
  const OpenSubproblem::Warm& warm = *subproblem.warm;
  std::vector<Assignment> assignments = warm.solved.assignments;
  append(assignments, warm.ties.assignments());
  if (warm.relaxation) {
    // With parts, the relaxation has not ascended since they left it.
    const bool settled = context_.allowed && warm.parts.empty() && warm.solved.assignments.empty();
    append_alive(assignments, *warm.relaxation,
                 settled ? aim.limit() - warm.relaxation->bound() : kNoMatching);
  }
  for (const auto& part : warm.parts) append_alive(assignments, *part->root_);
  aim.ties.add(subproblem.bound, assignments);
  return false;
}

void Tree::offer(const OpenSubproblem& subproblem, std::optional<Matching> rest, Goal& aim) const {
  const Matching& solved = subproblem.warm->solved;
  if (!rest || rest->total + solved.total >= aim.cutoff() || !allows(*rest)) return;
  append(rest->assignments, solved.assignments);
  aim.offer({std::move(rest->assignments), rest->total + solved.total});
}

// One side takes the assignment. The other bans it, with all assignments that a symmetry turns it
// into.
bool Tree::branch(Stack& stack, Goal& aim, Quota& quota) const {
  Budget& budget = quota.budget;
  OpenSubproblem& subproblem = stack.back();
  OpenSubproblem::Warm& warm = *subproblem.warm;
  const Total paid = warm.solved.total - warm.unproven;
  const std::optional<Assignment> assignment =
      warm.relaxation->branching_assignment(aim.limit() - paid, budget);
  const std::optional<Matching> rounded =
      warm.relaxation->round(aim.cutoff() - warm.solved.total, budget);
  offer(subproblem, rounded, aim);
  if (rounded && rounded->total == kNoMatching) return false;
  if (!assignment) {
    [[maybe_unused]] const bool open = rounded && raise(subproblem, paid + rounded->total, aim);
    assert(!open);
    return false;
  }
  if (!raise(subproblem, subproblem.bound, aim)) return false;

  std::vector<Assignment> banned{*assignment};
  if (subproblem.symmetric) {
    std::vector<Assignment> taken;
    for (const Decision& decision : subproblem.path)
      if (decision.take) taken.push_back(decision.assignment);
    Symmetry::Orbit orbit = context_.symmetry->orbit(*assignment, taken, budget);
    banned = std::move(orbit.assignments);
    subproblem.symmetric = !orbit.rigid;
  }
  budget.spend(300 + static_cast<Work>(warm.relaxation->bytes() / 16));
  record(subproblem, false, aim);
  OpenSubproblem child{subproblem.path, subproblem.bound, subproblem.symmetric, subproblem.reached,
                       subproblem.reached};
  child.warm.reset(new OpenSubproblem::Warm{
      warm.relaxation->clone(), {}, 0, warm.solved, warm.unproven, warm.ties});
  child.path.push_back({*assignment, true});
  child.warm->relaxation->restrict(*assignment, true);
  for (Assignment ban : banned) {
    subproblem.path.push_back({ban, false});
    warm.relaxation->restrict(ban, false);
  }
  stack.push_back(std::move(child));
  quota.subproblems += 2;
  return true;
}

// Independent parts get trees of their own, so that their gaps do not multiply. The largest stays
// with the subproblem, unless that is the root: all that start from it again would repeat the
// parts.
void Tree::split(OpenSubproblem& subproblem, Goal& aim, Quota& quota) const {
  OpenSubproblem::Warm& warm = *subproblem.warm;
  std::vector<std::unique_ptr<Relaxation>> parts = warm.relaxation->split(quota.budget);
  if (parts.empty()) return;
  subproblem.symmetric = false;
  const auto bound = [&](Relaxation& part) {
    part.ascend(kNoMatching, quota.budget);
    return std::min(aim.limit(), aim.precision.round_up(part.bound()));
  };
  warm.rest = 0;
  if (subproblem.path.empty())
    parts.insert(parts.begin(), std::move(warm.relaxation));
  else
    warm.rest = bound(*warm.relaxation);
  for (std::unique_ptr<Relaxation>& part : parts) {
    bound(*part);
    if (!warm.parts.empty())
      warm.rest = std::min(kNoMatching, warm.rest + warm.parts.back()->bound());
    warm.parts.push_back(std::make_unique<Tree>(std::move(part), context_, aim.precision));
  }
}

Tree& Tree::next_part(OpenSubproblem& subproblem, const Goal& aim) const {
  OpenSubproblem::Warm& warm = *subproblem.warm;
  Goal& inner = warm.parts.back()->goal;
  const Total others = warm.solved.total - warm.unproven + warm.rest;
  inner.ceiling = std::min(inner.ceiling, aim.limit() - others);
  inner.precision.slack = std::max<Total>(0, aim.precision.slack - warm.unproven) /
                          static_cast<Total>(warm.parts.size() + 1);
  return *warm.parts.back();
}

bool Tree::collect_part(OpenSubproblem& subproblem, Goal& aim) const {
  OpenSubproblem::Warm& warm = *subproblem.warm;
  const Tree& part = *warm.parts.back();
  if (!raise(subproblem, warm.solved.total - warm.unproven + warm.rest + part.bound(), aim))
    return false;
  if (!part.finished()) return true;
  assert(part.goal.best);  // or its bound would have closed the subproblem
  append(warm.solved.assignments, part.goal.best->assignments);
  warm.solved.total += part.goal.best->total;
  warm.unproven += part.goal.best->total - part.bound();
  warm.ties.add(part.goal.ties);
  warm.parts.pop_back();
  if (!warm.parts.empty()) {
    warm.rest -= warm.parts.back()->bound();
    return true;
  }
  if (warm.relaxation) {
    offer(subproblem, warm.relaxation->restriction(context_.hint), aim);
    return true;
  }
  offer(subproblem, Matching{}, aim);
  return raise(subproblem, subproblem.bound, aim);
}

}  // namespace ugm
