// The first program, with the prices of the counting bound.
#include <algorithm>

#include "two_sided/program.hpp"

namespace ugm::two_sided {
namespace {

constexpr Total kRoom = Total{1} << 57;  // for the sum of all prices of one kind

Total rounded_down(Total cost, int shift) { return cost >= 0 ? cost >> shift : ~(~cost >> shift); }

void choose_shift(const Terms& terms, Program& program) {
  Total largest = 1;
  for (int a = 0; a < terms.assignments.size(); ++a) {
    largest = std::max(largest, terms.assignments.cost[a]);
    for (const Terms::Partner& partner : terms.partners[a])
      largest = std::max(largest, std::abs(partner.cost));
  }
  program.most_star_price = kRoom / (4 * terms.pairs + terms.assignments.nodes + 1);
  program.most_line_price = kRoom / (terms.assignments.nodes + terms.assignments.labels + 1);
  while (largest >> program.shift >= program.most_star_price / 2) ++program.shift;
}

// Lists the terms, and gives each assignment a star per node and per label among its rewards.
void add_terms(const Terms& terms, Program& program, Budget& budget) {
  const Assignments& assignments = program.assignments;
  std::vector<int> star_on(program.first_penalty_line(), kNoStar);
  // An assignment's rewards with later assignments are consecutive, and those assignments come to
  // them in order.
  std::vector<int> next_reward(assignments.size());
  program.rewards.reserve(terms.pairs);
  program.first_star.reserve(assignments.size() + 1);
  program.star_line.reserve(2 * terms.pairs + 1);
  for (int a = 0; a < assignments.size(); ++a) {
    budget.spend(5 + 10 * Work{terms.partners[a].size()});
    const int first = program.stars();
    program.first_star.push_back(first);
    next_reward[a] = static_cast<int>(program.rewards.size());
    const auto star = [&](int line) {
      if (star_on[line] < first) star_on[line] = program.stars(), program.star_line.push_back(line);
      return star_on[line];
    };
    for (const auto& [b, exact] : terms.partners[a]) {
      const Total cost = rounded_down(exact, program.shift);
      if (cost > 0 && a < b) program.penalties.push_back({{a, b}, cost});
      if (cost >= 0) continue;
      const int of_node = star(assignments.node[b]), of_label = star(program.label_line(b));
      if (a < b) {
        program.rewards.push_back({{a, b}, {of_node, of_label}, -cost});
      } else {
        Reward& reward = program.rewards[next_reward[b]++];
        reward.star[2] = of_node, reward.star[3] = of_label;
      }
    }
  }
  program.first_star.push_back(program.stars());
}

// Each assignment is credited half of the best reward per node, or per label if that is less.
// Between plain graphs this is half of the lesser degree.
std::vector<Total> counting_prices(const Program& program) {
  std::vector<Total> price(program.stars());
  for (const Reward& reward : program.rewards)
    for (int star : reward.star) price[star] = std::max(price[star], (reward.worth + 1) / 2);
  const auto side = [&](int star) { return program.star_line[star] >= program.assignments.nodes; };
  for (int a = 0; a < program.assignments.size(); ++a) {
    Total sum[2] = {};
    const int first = program.first_star[a], end = program.first_star[a + 1];
    for (int star = first; star < end; ++star) sum[side(star)] += price[star];
    for (int star = first; star < end; ++star)
      if (sum[0] == sum[1]) {
        price[star] = (price[star] + 1) / 2;
      } else if (sum[side(star)] > sum[!side(star)]) {
        price[star] = 0;
      }
  }
  return price;
}

}  // namespace

Subprogram root_program(const Terms& terms, Budget& budget) {
  Program program;
  choose_shift(terms, program);
  Assignments& assignments = program.assignments = terms.assignments;
  for (Total& cost : assignments.cost) cost = rounded_down(cost, program.shift);
  program.constant = rounded_down(terms.constant, program.shift);
  program.origin.resize(assignments.size());
  std::iota(program.origin.begin(), program.origin.end(), 0);
  add_terms(terms, program, budget);

  budget.spend(10 * program.size());
  Point point;
  point.x.resize(assignments.size());
  point.y.resize(program.rewards.size());
  point.prices = {counting_prices(program), std::vector<Total>(program.lines())};
  return finished_subprogram(std::move(program), std::move(point), budget);
}

}  // namespace ugm::two_sided
