// Decides which of the root's moves comes next, from the progress that each has made.
#pragma once

#include "costs/quantise.hpp"
#include "kernels/dispatch.hpp"
#include "search/root.hpp"

namespace ugm {

// Ascent and the tree search take turns, each with twice the work of the last. Once a turn of
// ascent closes less than a tenth of the gap, nearly all work goes to the tree.
template <class V>
Outcome::End ascend_and_branch(Root<V>& root, const Task& task, const Ledger& ledger) {
  const Budget& budget = task.monitor.budget;
  do {
    if (root.ascend(3)) return Outcome::kSolved;
  } while (!root.slower_than(0.02));
  if (task.may_refine && ledger.too_coarse()) return Outcome::kTooCoarse;

  constexpr Work kLongest = Work{1} << 54;
  bool ascent_pays = true;
  for (Work turn = 625 * root.sweep_work();; turn = std::min(2 * turn, kLongest)) {
    if (!ascent_pays) turn = std::min(4 * turn, kLongest);
    if (root.search(ascent_pays ? turn + turn / 4 : 64 * turn))
      return ledger.gave_up() ? Outcome::kStalled : Outcome::kSolved;
    const double before = root.gap();
    const Work end = budget.spent() + turn;
    for (int idle = 0; budget.spent() < end && idle < 3;) {
      if (root.ascend(10)) return Outcome::kSolved;
      if (!root.slower_than(0.01)) continue;
      idle = root.add_triplets() || !root.slower_than(1e-4) ? 0 : idle + 1;
    }
    ascent_pays = root.gap() < 0.9 * before;
  }
}

// Adds triplets when ascent is slow, and gives up when nothing has helped for a long while.
template <class V>
Outcome::End ascend_only(Root<V>& root, const Task& task, const Ledger& ledger) {
  for (int idle = 0;;) {
    if (root.ascend(20)) return Outcome::kSolved;
    if (task.may_refine && ledger.too_coarse() && ledger.blur() > 0.1 * task.monitor.gap())
      return Outcome::kTooCoarse;
    if (!root.slower_than(0.002)) continue;
    idle = root.slower_than(1e-6) ? idle + 1 : 0;
    if (idle >= (root.add_triplets() ? 20 : 5)) return Outcome::kStalled;
  }
}

template <class V>
Outcome attempt(const Task& task) {
  Monitor& monitor = task.monitor;
  Quantiser<V> quantiser(task.model, task.survey, task.grid, monitor.budget);
  const auto costs = quantiser.run(kernels_for<V>(kernels_named(task.options.kernels)));
  Ledger ledger(task.grid, monitor, quantiser.grain());

  // The unary costs alone give a first bound, and show whether there is any matching.
  Outcome outcome;
  const LinearAssignment<V> linear(*costs, costs->unary.data(), costs->unary.data(),
                                   monitor.budget);
  for (int node : linear.crowded) outcome.crowded.push_back(costs->model_node[node]);
  if (!linear.feasible()) return outcome;
  const bool is_all = costs->pairs.empty() && costs->ternaries.empty();
  if (is_all || !task.options.published()) {
    std::vector<Pick> picks;
    for (int i = 0; i < costs->nodes(); ++i) picks.push_back(pick(*costs, i, linear.states[i]));
    ledger.publish(picks);
  }
  monitor.set_linear_bound(task.grid.energy(linear.total));
  if (is_all || monitor.closed()) return outcome;

  ledger.adopt_best(*costs);
  Root<V> root(task, costs, ledger, quantiser.grain(), linear.total);
  outcome.end =
      task.options.branch ? ascend_and_branch(root, task, ledger) : ascend_only(root, task, ledger);
  if (!monitor.closed() && monitor.has_matching()) outcome.survivors = root.survivors();
  return outcome;
}

}  // namespace ugm
