// The two-sided linear program of a region. docs/two-sided.md has the formulas.
#pragma once

#include <algorithm>
#include <cstdint>

#include "two_sided/terms.hpp"

namespace ugm::two_sided {

// Star 0 stands for no constraint: it has no owner, and its price stays 0.
inline constexpr int kNoStar = 0;

// Earned when both picks are taken. It lies in a star of each pick for the other's node, and in one
// for the other's label: star[2 * end] and star[2 * end + 1] belong to pick[end].
struct Reward {
  int pick[2];
  int star[4];
  Total worth;

  // Each end has at least one star.
  int star_of(int end) const { return std::max(star[2 * end], star[2 * end + 1]); }
};

// Paid when both picks are taken.
struct Penalty {
  int pick[2];
  Total cost;
};

// A *line* is a set of picks whose amounts add up to 1: exactly for a node, at most for a label,
// and at most or else at a cost for a penalty. They are numbered in that order.
// A *star* is a set of rewards whose amounts add up to at most that of the pick that owns it.
struct Program {
  Picks picks;
  std::vector<Reward> rewards;
  std::vector<Penalty> penalties;
  Total constant = 0;

  std::vector<int> first_star;    // per pick
  std::vector<int> star_line{0};  // the node or label that a star's rewards have in common
  Lists<int> star_rewards, line_picks;

  std::vector<int> origin;  // each pick's number in Terms
  std::vector<int> fixed;   // likewise, the picks that have been folded into the costs

  // Costs are those of Terms, divided by 2^shift and rounded down, so that no sum overflows while
  // every price keeps to its limit.
  int shift = 0;
  Total most_star_price = 0, most_line_price = 0;

  int stars() const { return static_cast<int>(star_line.size()); }
  int first_penalty_line() const { return picks.nodes + picks.labels; }
  int lines() const { return first_penalty_line() + static_cast<int>(penalties.size()); }
  int label_line(int pick) const { return picks.nodes + picks.label[pick]; }
  Work size() const {
    return static_cast<Work>(rewards.size() + penalties.size()) + picks.size() + picks.nodes;
  }
  std::size_t bytes() const;
};

// Any prices within their limits give a bound.
struct Prices {
  std::vector<Total> star, line;
};

// What is left of a program, and how far it is solved.
struct Point {
  std::vector<std::uint8_t> pick_alive, reward_alive;
  std::vector<float> x, y;  // the amounts of the picks and of the rewards
  Prices prices;
};

struct Region {
  std::shared_ptr<const Program> program;
  Point point;
};

// The program of all matchings, with the prices of the counting bound on its stars.
Region whole_region(const Terms& terms, Budget& budget);

// The same region without what is dead, and with the nodes that have one pick folded into the
// costs. No other pick may be alive on their labels.
Region compacted(const Region& region, Budget& budget);

// The last step of both: drops needless stars, lists members, and sets everything alive.
Region finished_region(Program program, Point point, Budget& budget);

// Each pick's cost under these prices.
void price_picks(const Program& program, const Prices& prices, std::vector<Total>& reduced);

// By how much its stars' prices exceed a reward.
inline Total slack_of(const Reward& reward, const Total* star_price) {
  return star_price[reward.star[0]] + star_price[reward.star[1]] + star_price[reward.star[2]] +
         star_price[reward.star[3]] - reward.worth;
}

}  // namespace ugm::two_sided
