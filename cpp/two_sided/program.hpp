// The two-sided linear program of a subproblem. docs/two-sided.md has the formulas.
#pragma once

#include <algorithm>
#include <cstdint>

#include "two_sided/terms.hpp"

namespace ugm::two_sided {

// Linking constraint 0 stands for none: it has no owner, and its dual value stays 0.
inline constexpr int kNoLinking = 0;

// Earned when both assignments are taken. Each of the two bounds it by two linking constraints:
// linking[2 * end] of assignment[end] is for the other's node, and the next for its label.
struct Reward {
  int assignment[2];
  int linking[4];
  Total worth;

  // Each end has at least one linking constraint.
  int linking_of(int end) const { return std::max(linking[2 * end], linking[2 * end + 1]); }
};

// Paid when both assignments are taken.
struct Penalty {
  int assignment[2];
  Total cost;
};

// A *row* is a set of assignments whose primal values add up to 1: exactly for a node, at most for
// a label, and at most or else at a cost for a penalty. They are numbered in that order. A *linking
// constraint* is a set of rewards whose primal values add up to at most that of the assignment that
// owns it.
struct Program {
  Assignments assignments;
  std::vector<Reward> rewards;
  std::vector<Penalty> penalties;
  Total constant = 0;

  std::vector<int> first_linking;  // per assignment
  std::vector<int> linking_row{
      0};  // the node or label that a linking constraint's rewards have in common
  Lists<int> linking_rewards, row_assignments;

  std::vector<int> origin;  // each assignment's number in Terms
  std::vector<int> fixed;   // likewise, the assignments that have been folded into the costs

  // Costs are those of Terms, divided by 2^shift and rounded down, so that no sum overflows while
  // every dual value keeps to its limit.
  int shift = 0;
  Total most_linking_dual = 0, most_row_dual = 0;

  int linkings() const { return static_cast<int>(linking_row.size()); }
  int first_penalty_row() const { return assignments.nodes + assignments.labels; }
  int rows() const { return first_penalty_row() + static_cast<int>(penalties.size()); }
  int label_row(int assignment) const { return assignments.nodes + assignments.label[assignment]; }
  Work size() const {
    return static_cast<Work>(rewards.size() + penalties.size()) + assignments.size() +
           assignments.nodes;
  }
  std::size_t bytes() const;
};

// Any dual values within their limits give a bound.
struct Duals {
  std::vector<Total> linking, row;
};

// What is left of a program, and how far it is solved.
struct Point {
  std::vector<std::uint8_t> assignment_alive, reward_alive;
  std::vector<float> x, y;  // the primal values of the assignments and of the rewards
  Duals duals;
};

struct Subprogram {
  std::shared_ptr<const Program> program;
  Point point;
};

// The program of all matchings, with the dual values of the counting bound.
Subprogram root_program(const Terms& terms, Budget& budget);

// The same subproblem without what is dead, and with the nodes that have one assignment folded into
// the costs. No other assignment may be alive on their labels.
Subprogram compacted(const Subprogram& subprogram, Budget& budget);

// The last step of both: drops needless constraints, lists members, and sets everything alive.
Subprogram finished_subprogram(Program program, Point point, Budget& budget);

// Each assignment's reduced cost under these dual values.
void reduce_costs(const Program& program, const Duals& duals, std::vector<Total>& reduced);

// By how much its linking constraints' dual values exceed a reward.
inline Total slack_of(const Reward& reward, const Total* linking_dual) {
  return linking_dual[reward.linking[0]] + linking_dual[reward.linking[1]] +
         linking_dual[reward.linking[2]] + linking_dual[reward.linking[3]] - reward.worth;
}

}  // namespace ugm::two_sided
