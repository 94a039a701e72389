// The two-sided linear program of a subproblem. docs/two-sided.md has the formulas.
#pragma once

#include <algorithm>
#include <cstdint>

#include "two_sided/terms.hpp"

namespace ugm::two_sided {

// Star 0 stands for no constraint: it has no owner, and its price stays 0.
inline constexpr int kNoStar = 0;

// Earned when both assignments are taken. It lies in a star of each assignment for the other's
// node, and in one for the other's label: star[2 * end] and star[2 * end + 1] belong to
// assignment[end].
struct Reward {
  int assignment[2];
  int star[4];
  Total worth;

  // Each end has at least one star.
  int star_of(int end) const { return std::max(star[2 * end], star[2 * end + 1]); }
};

// Paid when both assignments are taken.
struct Penalty {
  int assignment[2];
  Total cost;
};

// A *line* is a set of assignments whose amounts add up to 1: exactly for a node, at most for a
// label, and at most or else at a cost for a penalty. They are numbered in that order. A *star* is
// a set of rewards whose amounts add up to at most that of the assignment that owns it.
struct Program {
  Assignments assignments;
  std::vector<Reward> rewards;
  std::vector<Penalty> penalties;
  Total constant = 0;

  std::vector<int> first_star;    // per assignment
  std::vector<int> star_line{0};  // the node or label that a star's rewards have in common
  Lists<int> star_rewards, line_assignments;

  std::vector<int> origin;  // each assignment's number in Terms
  std::vector<int> fixed;   // likewise, the assignments that have been folded into the costs

  // Costs are those of Terms, divided by 2^shift and rounded down, so that no sum overflows while
  // every price keeps to its limit.
  int shift = 0;
  Total most_star_price = 0, most_line_price = 0;

  int stars() const { return static_cast<int>(star_line.size()); }
  int first_penalty_line() const { return assignments.nodes + assignments.labels; }
  int lines() const { return first_penalty_line() + static_cast<int>(penalties.size()); }
  int label_line(int assignment) const { return assignments.nodes + assignments.label[assignment]; }
  Work size() const {
    return static_cast<Work>(rewards.size() + penalties.size()) + assignments.size() +
           assignments.nodes;
  }
  std::size_t bytes() const;
};

// Any prices within their limits give a bound.
struct Prices {
  std::vector<Total> star, line;
};

// What is left of a program, and how far it is solved.
struct Point {
  std::vector<std::uint8_t> assignment_alive, reward_alive;
  std::vector<float> x, y;  // the amounts of the assignments and of the rewards
  Prices prices;
};

struct Subprogram {
  std::shared_ptr<const Program> program;
  Point point;
};

// The program of all matchings, with the prices of the counting bound on its stars.
Subprogram root_program(const Terms& terms, Budget& budget);

// The same subproblem without what is dead, and with the nodes that have one assignment folded into
// the costs. No other assignment may be alive on their labels.
Subprogram compacted(const Subprogram& subprogram, Budget& budget);

// The last step of both: drops needless stars, lists members, and sets everything alive.
Subprogram finished_subprogram(Program program, Point point, Budget& budget);

// Each assignment's cost under these prices.
void price_assignments(const Program& program, const Prices& prices, std::vector<Total>& reduced);

// By how much its stars' prices exceed a reward.
inline Total slack_of(const Reward& reward, const Total* star_price) {
  return star_price[reward.star[0]] + star_price[reward.star[1]] + star_price[reward.star[2]] +
         star_price[reward.star[3]] - reward.worth;
}

}  // namespace ugm::two_sided
