// Keeps the search's goal, which is in grid steps, and the monitor, in true energies, in step.
#pragma once

#include "costs/grid.hpp"
#include "search/goal.hpp"
#include "search/monitor.hpp"

namespace ugm {

class Ledger {
 public:
  // Every total on the grid is a multiple of `grain`.
  Ledger(const Grid& grid, Monitor& monitor, Total grain)
      : goal{(grid.ceiling() + grain - 1) / grain * grain}, grid_(grid), monitor_(monitor) {
    goal.on_matching = [this](const std::vector<Pick>& picks) { publish(picks); };
    goal.on_bound = [this](Total bound) { report(bound); };
  }
  Ledger(const Ledger&) = delete;

  // Offers the best matching with these nodes changed.
  void publish(const std::vector<Pick>& picks) {
    Labeling labeling = monitor_.best();
    for (const auto& [node, label] : picks) labeling[node] = label;
    monitor_.offer(labeling);
    set_slack();
  }

  // Lowers the cutoff to a matching that was found off the grid.
  template <class V>
  void adopt_best(const Costs<V>& costs) {
    if (!monitor_.has_matching()) return;
    if (const auto states = project(costs, monitor_.best()))
      goal.cutoff = std::min(goal.cutoff, costs.evaluate(*states));
    set_slack();
  }

  void report(Total bound) {
    if (bound < grid_.ceiling()) monitor_.raise_bound(grid_.energy(bound));
  }

  // How much of the best matching's energy the grid does not see.
  double blur() const {
    return monitor_.has_matching() ? monitor_.energy() - grid_.energy(goal.cutoff) : 0;
  }
  bool too_coarse() const { return blur() > monitor_.allowed_gap() / 2; }

  // The tree search left regions open, at its limit of depth.
  bool gave_up() const { return goal.bound() < goal.cutoff - widest_slack_; }

  Goal goal;

 private:
  // Half of the tolerance is for the search, and half for rounding to the grid.
  void set_slack() {
    goal.slack = grid_.steps_in(monitor_.allowed_gap() / 2);
    widest_slack_ = std::max(widest_slack_, goal.slack);
  }

  const Grid& grid_;
  Monitor& monitor_;
  Total widest_slack_ = 0;
};

}  // namespace ugm
