#include "two_sided/dual_bound.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "two_sided/line_prices.hpp"

namespace ugm::two_sided {
namespace {

constexpr Total kDeadSlack = Total{1} << 60;

}  // namespace

DualBound::DualBound(const Program& program, const Point& point, Budget& budget)
    : prices(point.prices), program_(program), slack_(program.rewards.size()) {
  budget.spend(300 + 4 * program.size());
  price_assignments(program, prices, reduced);
  for (std::size_t e = 0; e < slack_.size(); ++e)
    slack_[e] =
        point.reward_alive[e] ? slack_of(program.rewards[e], prices.star.data()) : kDeadSlack;
  budget.spend(6 * program.size());
  cover_rewards();
  std::optional<Choice> best =
      optimise_line_prices(program, point.assignment_alive.data(), prices.line, reduced, budget);
  if (!best) return;
  matching = std::move(*best);
  auto sum = static_cast<std::uint64_t>(program.constant);  // only the whole sum is sure to fit
  for (Total price : prices.line) sum -= static_cast<std::uint64_t>(price);
  bound = static_cast<Total>(sum);
  assert(holds(point));
}

// Works the conditions of the bound out again, from the prices alone.
bool DualBound::holds(const Point& point) const {
  std::vector<Total> costs;
  price_assignments(program_, prices, costs);
  bool all = costs == reduced && prices.star[kNoStar] == 0;
  for (int a = 0; a < program_.assignments.size(); ++a)
    all &= !point.assignment_alive[a] || costs[a] >= 0;
  for (std::size_t e = 0; e < slack_.size(); ++e)
    all &= !point.reward_alive[e] || slack_of(program_.rewards[e], prices.star.data()) >= 0;
  for (Total price : prices.star) all &= price >= 0;
  for (int line = program_.assignments.nodes; line < program_.lines(); ++line) {
    const int penalty = line - program_.first_penalty_line();
    all &= prices.line[line] >= 0;
    all &= penalty < 0 || prices.line[line] <= program_.penalties[penalty].cost;
  }
  return all;
}

// What a reward lacks is charged to the assignment with the higher reduced cost, where it matters
// less.
void DualBound::cover_rewards() {
  for (std::size_t e = 0; e < slack_.size(); ++e) {
    const Total lack = -slack_[e];
    if (lack <= 0) continue;
    const Reward& reward = program_.rewards[e];
    const int end = reduced[reward.assignment[1]] > reduced[reward.assignment[0]],
              star = reward.star_of(end);
    prices.star[star] += lack;
    reduced[reward.assignment[end]] -= lack;
    for (int other : program_.star_rewards[star]) slack_[other] += lack;
  }
}

// Given its owner, a star either goes unused and wastes its price, or has a reward whose slack and
// other assignment are paid. The stars of one side share no reward and no other assignment, so
// these add up.
void DualBound::prune(Total limit, Point& point, Budget& budget) {
  budget.spend(200 + 7 * program_.size());
  const Total gap = limit - bound;
  const std::vector<Reward>& rewards = program_.rewards;
  std::vector<Total> waste = prices.star;
  for (std::size_t e = 0; e < rewards.size(); ++e) {
    const Reward& reward = rewards[e];
    for (int k = 0; k < 4; ++k)
      waste[reward.star[k]] =
          std::min(waste[reward.star[k]], slack_[e] + reduced[reward.assignment[1 - k / 2]]);
    waste[kNoStar] = 0;
  }
  budget.spend(6 * program_.size());
  std::vector<std::array<Total, 2>> wasted(reduced.size());
  for (int a = 0; a < program_.assignments.size(); ++a) {
    for (int star = program_.first_star[a]; star < program_.first_star[a + 1]; ++star)
      wasted[a][program_.star_line[star] >= program_.assignments.nodes] += waste[star];
  }
  for (std::size_t e = 0; e < rewards.size(); ++e) {
    const Reward& reward = rewards[e];
    Total others = 0;
    for (int k = 0; k < 4; ++k)
      others = std::max(others, wasted[reward.assignment[k / 2]][k % 2] - waste[reward.star[k]]);
    point.reward_alive[e] &=
        slack_[e] + reduced[reward.assignment[0]] + reduced[reward.assignment[1]] + others < gap;
  }
  for (int a = 0; a < program_.assignments.size(); ++a) {
    reduced[a] += std::max(wasted[a][0], wasted[a][1]);
    point.assignment_alive[a] &= reduced[a] < gap;
  }
}

}  // namespace ugm::two_sided
