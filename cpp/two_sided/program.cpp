#include "two_sided/program.hpp"

namespace ugm::two_sided {
namespace {

// Removes the stars that are empty, and those of one reward that another star of the same
// assignment implies, which takes over the price.
void drop_idle_stars(Program& program, std::vector<Total>& price, Budget& budget) {
  budget.spend(8 * program.size());
  std::vector<int> size(program.stars());
  for (const Reward& reward : program.rewards)
    for (int star : reward.star) ++size[star];
  size[kNoStar] = 0;
  for (const Reward& reward : program.rewards)
    for (int k = 0; k < 4; ++k) {
      const int star = reward.star[k], sibling = reward.star[k ^ 1];
      if (size[star] != 1 || size[sibling] == 0) continue;
      size[star] = 0;
      price[sibling] = std::min(price[sibling] + price[star], program.most_star_price);
    }
  budget.spend(8 * program.size());
  std::vector<int>& renamed = size;
  int kept = 1;
  for (int a = 0, star = 1; a < program.assignments.size(); ++a) {
    for (; star < program.first_star[a + 1]; ++star) {
      const bool keep = size[star] > 0;
      program.star_line[kept] = program.star_line[star];
      price[kept] = price[star];
      renamed[star] = keep ? kept : kNoStar;
      kept += keep;
    }
    program.first_star[a + 1] = kept;
  }
  program.star_line.resize(kept);
  price.resize(kept);
  for (Reward& reward : program.rewards)
    for (int& star : reward.star) star = renamed[star];
}

void list_members(Program& program, Budget& budget) {
  program.star_rewards = Lists<int>(program.stars(), [&](auto add) {
    budget.spend(6 * program.size());
    for (std::size_t e = 0; e < program.rewards.size(); ++e)
      for (int star : program.rewards[e].star)
        if (star != kNoStar) add(star, static_cast<int>(e));
  });
  program.line_assignments = Lists<int>(program.lines(), [&](auto add) {
    for (int a = 0; a < program.assignments.size(); ++a) {
      add(program.assignments.node[a], a);
      add(program.label_line(a), a);
    }
    int line = program.first_penalty_line();
    for (const Penalty& penalty : program.penalties) {
      for (int assignment : penalty.assignment) add(line, assignment);
      ++line;
    }
  });
}

}  // namespace

std::size_t Program::bytes() const {
  return rewards.size() * (sizeof(Reward) + 4 * sizeof(int)) +
         penalties.size() * (sizeof(Penalty) + 3 * sizeof(int)) +
         assignments.node.size() * (sizeof(Total) + 6 * sizeof(int)) +
         (2 * star_line.size() + fixed.size()) * sizeof(int);
}

Subprogram finished_subprogram(Program program, Point point, Budget& budget) {
  budget.spend(1000);
  drop_idle_stars(program, point.prices.star, budget);
  list_members(program, budget);
  point.assignment_alive.assign(program.assignments.size(), true);
  point.reward_alive.assign(program.rewards.size(), true);
  return {std::make_shared<const Program>(std::move(program)), std::move(point)};
}

void price_assignments(const Program& program, const Prices& prices, std::vector<Total>& reduced) {
  const Assignments& assignments = program.assignments;
  reduced.resize(assignments.size());
  for (int a = 0; a < assignments.size(); ++a) {
    Total cost =
        assignments.cost[a] + prices.line[assignments.node[a]] + prices.line[program.label_line(a)];
    for (int star = program.first_star[a]; star < program.first_star[a + 1]; ++star)
      cost -= prices.star[star];
    reduced[a] = cost;
  }
  const Total* price = prices.line.data() + program.first_penalty_line();
  for (std::size_t k = 0; k < program.penalties.size(); ++k)
    for (int assignment : program.penalties[k].assignment) reduced[assignment] += price[k];
}

}  // namespace ugm::two_sided
