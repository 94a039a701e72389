#include "two_sided/dual_bound.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "two_sided/row_duals.hpp"

namespace ugm::two_sided {
namespace {

constexpr Total kDeadSlack = Total{1} << 60;

}  // namespace

DualBound::DualBound(const Program& program, const Point& point, Budget& budget)
    : duals(point.duals), program_(program), slack_(program.rewards.size()) {
  budget.spend(300 + 4 * program.size());
  reduce_costs(program, duals, reduced);
  for (std::size_t e = 0; e < slack_.size(); ++e)
    slack_[e] =
        point.reward_alive[e] ? slack_of(program.rewards[e], duals.linking.data()) : kDeadSlack;
  budget.spend(6 * program.size());
  cover_rewards();
  std::optional<Choice> best =
      optimise_row_duals(program, point.assignment_alive.data(), duals.row, reduced, budget);
  if (!best) return;
  matching = std::move(*best);
  auto sum = static_cast<std::uint64_t>(program.constant);  // only the whole sum is sure to fit
  for (Total dual : duals.row) sum -= static_cast<std::uint64_t>(dual);
  bound = static_cast<Total>(sum);
  assert(holds(point));
}

// Works the conditions of the bound out again, from the dual values alone.
bool DualBound::holds(const Point& point) const {
  std::vector<Total> costs;
  reduce_costs(program_, duals, costs);
  bool all = costs == reduced && duals.linking[kNoLinking] == 0;
  for (int a = 0; a < program_.assignments.size(); ++a)
    all &= !point.assignment_alive[a] || costs[a] >= 0;
  for (std::size_t e = 0; e < slack_.size(); ++e)
    all &= !point.reward_alive[e] || slack_of(program_.rewards[e], duals.linking.data()) >= 0;
  for (Total dual : duals.linking) all &= dual >= 0;
  for (int row = program_.assignments.nodes; row < program_.rows(); ++row) {
    const int penalty = row - program_.first_penalty_row();
    all &= duals.row[row] >= 0;
    all &= penalty < 0 || duals.row[row] <= program_.penalties[penalty].cost;
  }
  return all;
}

// A negative slack is charged to the assignment with the higher reduced cost, which can spare it.
void DualBound::cover_rewards() {
  for (std::size_t e = 0; e < slack_.size(); ++e) {
    const Total lack = -slack_[e];
    if (lack <= 0) continue;
    const Reward& reward = program_.rewards[e];
    const int end = reduced[reward.assignment[1]] > reduced[reward.assignment[0]],
              linking = reward.linking_of(end);
    duals.linking[linking] += lack;
    reduced[reward.assignment[end]] -= lack;
    for (int other : program_.linking_rewards[linking]) slack_[other] += lack;
  }
}

// Raises each assignment's reduced cost by what its linking constraints must waste. If its owner is
// taken, a constraint either earns no reward, which wastes its dual value, or earns one, which
// wastes that reward's slack and its other assignment's reduced cost. An owner's constraints for
// nodes share no reward, so their wastes add up. So do those for labels.
void DualBound::prune(Total limit, Point& point, Budget& budget) {
  budget.spend(200 + 7 * program_.size());
  const Total gap = limit - bound;
  const std::vector<Reward>& rewards = program_.rewards;
  std::vector<Total> waste = duals.linking;
  for (std::size_t e = 0; e < rewards.size(); ++e) {
    const Reward& reward = rewards[e];
    for (int k = 0; k < 4; ++k)
      waste[reward.linking[k]] =
          std::min(waste[reward.linking[k]], slack_[e] + reduced[reward.assignment[1 - k / 2]]);
    waste[kNoLinking] = 0;
  }
  budget.spend(6 * program_.size());
  std::vector<std::array<Total, 2>> wasted(reduced.size());
  for (int a = 0; a < program_.assignments.size(); ++a) {
    for (int linking = program_.first_linking[a]; linking < program_.first_linking[a + 1];
         ++linking)
      wasted[a][program_.linking_row[linking] >= program_.assignments.nodes] += waste[linking];
  }
  for (std::size_t e = 0; e < rewards.size(); ++e) {
    const Reward& reward = rewards[e];
    Total others = 0;
    for (int k = 0; k < 4; ++k)
      others = std::max(others, wasted[reward.assignment[k / 2]][k % 2] - waste[reward.linking[k]]);
    point.reward_alive[e] &=
        slack_[e] + reduced[reward.assignment[0]] + reduced[reward.assignment[1]] + others < gap;
  }
  for (int a = 0; a < program_.assignments.size(); ++a) {
    reduced[a] += std::max(wasted[a][0], wasted[a][1]);
    point.assignment_alive[a] &= reduced[a] < gap;
  }
}

}  // namespace ugm::two_sided
