// A smaller program for the same subproblem, which carries on from the same primal and dual values.
#include <algorithm>

#include "two_sided/program.hpp"

namespace ugm::two_sided {
namespace {

class Compactor {
 public:
  explicit Compactor(const Subprogram& subprogram)
      : old_(*subprogram.program),
        old_point_(subprogram.point),
        assignment_(old_.assignments.size(), kDead),
        row_(old_.first_penalty_row(), kDead),
        linking_(old_.linkings(), kNoLinking) {
    program_.constant = old_.constant;
    program_.fixed = old_.fixed;
    program_.shift = old_.shift;
    program_.most_linking_dual = old_.most_linking_dual;
    program_.most_row_dual = old_.most_row_dual;
  }

  Subprogram run(Budget& budget) {
    budget.spend(1000 + 6 * old_.size());
    keep_assignments();
    keep_labels();
    keep_linkings();
    budget.spend(6 * old_.size());
    keep_rewards();
    keep_penalties();
    return finished_subprogram(std::move(program_), std::move(point_), budget);
  }

 private:
  static constexpr int kDead = -1, kFixed = -2;

  void keep_assignments() {
    Assignments& assignments = program_.assignments;
    const std::uint8_t* alive = old_point_.assignment_alive.data();
    for (int i = 0; i < old_.assignments.nodes; ++i) {
      const int first = old_.assignments.first[i], end = old_.assignments.first[i + 1];
      const bool undecided = std::count(alive + first, alive + end, 1) > 1;
      for (int a = first; a < end; ++a) {
        if (!alive[a]) continue;
        if (!undecided) {
          assignment_[a] = kFixed;
          program_.constant += old_.assignments.cost[a];
          program_.fixed.push_back(old_.origin[a]);
          continue;
        }
        assignment_[a] = assignments.size();
        assignments.node.push_back(assignments.nodes);
        assignments.label.push_back(old_.label_row(a));
        assignments.cost.push_back(old_.assignments.cost[a]);
        program_.origin.push_back(old_.origin[a]);
        point_.x.push_back(old_point_.x[a]);
      }
      if (!undecided) continue;
      row_[i] = assignments.nodes++;
      assignments.first.push_back(assignments.size());
      point_.duals.row.push_back(old_point_.duals.row[i]);
    }
  }

  void keep_labels() {
    Assignments& assignments = program_.assignments;
    for (int row : assignments.label) row_[row] = 0;
    for (int row = old_.assignments.nodes; row < old_.first_penalty_row(); ++row) {
      if (row_[row] == kDead) continue;
      row_[row] = assignments.nodes + assignments.labels++;
      point_.duals.row.push_back(old_point_.duals.row[row]);
    }
    for (int& label : assignments.label) label = row_[label] - assignments.nodes;
  }

  // Once its owner is fixed, a linking constraint says no more than the row that its rewards have
  // in common. So that row takes over its dual value.
  void keep_linkings() {
    point_.duals.linking.reserve(old_.linkings());
    program_.linking_row.reserve(old_.linkings());
    point_.duals.linking.push_back(0);
    for (int a = 0; a < old_.assignments.size(); ++a) {
      if (assignment_[a] == kDead) continue;
      if (assignment_[a] != kFixed) program_.first_linking.push_back(program_.linkings());
      for (int linking = old_.first_linking[a]; linking < old_.first_linking[a + 1]; ++linking) {
        const int row = row_[old_.linking_row[linking]];
        const Total dual = old_point_.duals.linking[linking];
        if (row == kDead) continue;
        if (assignment_[a] == kFixed) {
          Total& sum = point_.duals.row[row];
          sum = std::min(sum + dual, program_.most_row_dual);
          continue;
        }
        linking_[linking] = program_.linkings();
        program_.linking_row.push_back(row);
        point_.duals.linking.push_back(dual);
      }
    }
    program_.first_linking.push_back(program_.linkings());
  }

  // Folds a term into the costs if an assignment of it is fixed. Returns whether it stays a term.
  bool survives(const int (&assignments)[2], Total cost) {
    const auto [low, high] = std::minmax(assignment_[assignments[0]], assignment_[assignments[1]]);
    if (low == kFixed && high == kFixed) program_.constant += cost;
    if (low == kFixed && high >= 0) program_.assignments.cost[high] += cost;
    return low >= 0;
  }

  void keep_rewards() {
    const auto alive =
        std::count(old_point_.reward_alive.begin(), old_point_.reward_alive.end(), 1);
    program_.rewards.reserve(alive);
    point_.y.reserve(alive);
    for (std::size_t e = 0; e < old_.rewards.size(); ++e) {
      if (!old_point_.reward_alive[e]) continue;
      Reward reward = old_.rewards[e];
      if (!survives(reward.assignment, -reward.worth)) continue;
      for (int& assignment : reward.assignment) assignment = assignment_[assignment];
      for (int& linking : reward.linking) linking = linking_[linking];
      program_.rewards.push_back(reward);
      point_.y.push_back(old_point_.y[e]);
    }
  }

  void keep_penalties() {
    const Total* dual = old_point_.duals.row.data() + old_.first_penalty_row();
    for (std::size_t k = 0; k < old_.penalties.size(); ++k) {
      const auto& [assignment, cost] = old_.penalties[k];
      if (!survives(assignment, cost)) continue;
      program_.penalties.push_back(
          {{assignment_[assignment[0]], assignment_[assignment[1]]}, cost});
      point_.duals.row.push_back(dual[k]);
    }
  }

  const Program& old_;
  const Point& old_point_;
  std::vector<int> assignment_, row_, linking_;  // the new number of each old one
  Program program_;
  Point point_;
};

}  // namespace

Subprogram compacted(const Subprogram& subprogram, Budget& budget) {
  return Compactor(subprogram).run(budget);
}

}  // namespace ugm::two_sided
