// A smaller program for the same subproblem, which carries on from the same prices and amounts.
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
        line_(old_.first_penalty_line(), kDead),
        star_(old_.stars(), kNoStar) {
    program_.constant = old_.constant;
    program_.fixed = old_.fixed;
    program_.shift = old_.shift;
    program_.most_star_price = old_.most_star_price;
    program_.most_line_price = old_.most_line_price;
  }

  Subprogram run(Budget& budget) {
    budget.spend(1000 + 6 * old_.size());
    keep_assignments();
    keep_labels();
    keep_stars();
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
      const bool open = std::count(alive + first, alive + end, 1) > 1;
      for (int a = first; a < end; ++a) {
        if (!alive[a]) continue;
        if (!open) {
          assignment_[a] = kFixed;
          program_.constant += old_.assignments.cost[a];
          program_.fixed.push_back(old_.origin[a]);
          continue;
        }
        assignment_[a] = assignments.size();
        assignments.node.push_back(assignments.nodes);
        assignments.label.push_back(old_.label_line(a));
        assignments.cost.push_back(old_.assignments.cost[a]);
        program_.origin.push_back(old_.origin[a]);
        point_.x.push_back(old_point_.x[a]);
      }
      if (!open) continue;
      line_[i] = assignments.nodes++;
      assignments.first.push_back(assignments.size());
      point_.prices.line.push_back(old_point_.prices.line[i]);
    }
  }

  void keep_labels() {
    Assignments& assignments = program_.assignments;
    for (int line : assignments.label) line_[line] = 0;
    for (int line = old_.assignments.nodes; line < old_.first_penalty_line(); ++line) {
      if (line_[line] == kDead) continue;
      line_[line] = assignments.nodes + assignments.labels++;
      point_.prices.line.push_back(old_point_.prices.line[line]);
    }
    for (int& label : assignments.label) label = line_[label] - assignments.nodes;
  }

  // A fixed assignment's star bounds the same amounts as its line, which takes over the price.
  void keep_stars() {
    point_.prices.star.reserve(old_.stars());
    program_.star_line.reserve(old_.stars());
    point_.prices.star.push_back(0);
    for (int a = 0; a < old_.assignments.size(); ++a) {
      if (assignment_[a] == kDead) continue;
      if (assignment_[a] != kFixed) program_.first_star.push_back(program_.stars());
      for (int star = old_.first_star[a]; star < old_.first_star[a + 1]; ++star) {
        const int line = line_[old_.star_line[star]];
        const Total price = old_point_.prices.star[star];
        if (line == kDead) continue;
        if (assignment_[a] == kFixed) {
          Total& sum = point_.prices.line[line];
          sum = std::min(sum + price, program_.most_line_price);
          continue;
        }
        star_[star] = program_.stars();
        program_.star_line.push_back(line);
        point_.prices.star.push_back(price);
      }
    }
    program_.first_star.push_back(program_.stars());
  }

  // Folds a term into the costs if an assignment of it is fixed. Returns whether it is still a
  // term.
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
      for (int& star : reward.star) star = star_[star];
      program_.rewards.push_back(reward);
      point_.y.push_back(old_point_.y[e]);
    }
  }

  void keep_penalties() {
    const Total* price = old_point_.prices.line.data() + old_.first_penalty_line();
    for (std::size_t k = 0; k < old_.penalties.size(); ++k) {
      const auto& [assignment, cost] = old_.penalties[k];
      if (!survives(assignment, cost)) continue;
      program_.penalties.push_back(
          {{assignment_[assignment[0]], assignment_[assignment[1]]}, cost});
      point_.prices.line.push_back(price[k]);
    }
  }

  const Program& old_;
  const Point& old_point_;
  std::vector<int> assignment_, line_, star_;  // the new number of each old one
  Program program_;
  Point point_;
};

}  // namespace

Subprogram compacted(const Subprogram& subprogram, Budget& budget) {
  return Compactor(subprogram).run(budget);
}

}  // namespace ugm::two_sided
