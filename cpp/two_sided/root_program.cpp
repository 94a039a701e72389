// The first program, with the dual values of the counting bound.
#include <algorithm>

#include "two_sided/program.hpp"

namespace ugm::two_sided {
namespace {

constexpr Total kRoom = Total{1} << 57;  // for the sum of all dual values of one kind

Total rounded_down(Total cost, int shift) { return cost >= 0 ? cost >> shift : ~(~cost >> shift); }

void choose_shift(const Terms& terms, Program& program) {
  Total largest = 1;
  for (int a = 0; a < terms.assignments.size(); ++a) {
    largest = std::max(largest, terms.assignments.cost[a]);
    for (const Terms::Partner& partner : terms.partners[a])
      largest = std::max(largest, std::abs(partner.cost));
  }
  program.most_linking_dual = kRoom / (4 * terms.pairs + terms.assignments.nodes + 1);
  program.most_row_dual = kRoom / (terms.assignments.nodes + terms.assignments.labels + 1);
  while (largest >> program.shift >= program.most_linking_dual / 2) ++program.shift;
}

// Lists the terms, and gives each assignment a linking constraint for each node and each label
// that it shares a reward with.
void add_terms(const Terms& terms, Program& program, Budget& budget) {
  const Assignments& assignments = program.assignments;
  std::vector<int> linking_on(program.first_penalty_row(), kNoLinking);
  // An assignment's rewards with later assignments are consecutive, and those assignments come to
  // them in order.
  std::vector<int> next_reward(assignments.size());
  program.rewards.reserve(terms.pairs);
  program.first_linking.reserve(assignments.size() + 1);
  program.linking_row.reserve(2 * terms.pairs + 1);
  for (int a = 0; a < assignments.size(); ++a) {
    budget.spend(5 + 10 * Work{terms.partners[a].size()});
    const int first = program.linkings();
    program.first_linking.push_back(first);
    next_reward[a] = static_cast<int>(program.rewards.size());
    const auto linking = [&](int row) {
      if (linking_on[row] < first)
        linking_on[row] = program.linkings(), program.linking_row.push_back(row);
      return linking_on[row];
    };
    for (const auto& [b, exact] : terms.partners[a]) {
      const Total cost = rounded_down(exact, program.shift);
      if (cost > 0 && a < b) program.penalties.push_back({{a, b}, cost});
      if (cost >= 0) continue;
      const int of_node = linking(assignments.node[b]), of_label = linking(program.label_row(b));
      if (a < b) {
        program.rewards.push_back({{a, b}, {of_node, of_label}, -cost});
      } else {
        Reward& reward = program.rewards[next_reward[b]++];
        reward.linking[2] = of_node, reward.linking[3] = of_label;
      }
    }
  }
  program.first_linking.push_back(program.linkings());
}

// Each assignment is credited half of the best reward per node, or per label if that is less.
// Between plain graphs this is half of the lesser degree.
std::vector<Total> counting_duals(const Program& program) {
  std::vector<Total> dual(program.linkings());
  for (const Reward& reward : program.rewards)
    for (int linking : reward.linking)
      dual[linking] = std::max(dual[linking], (reward.worth + 1) / 2);
  const auto side = [&](int linking) {
    return program.linking_row[linking] >= program.assignments.nodes;
  };
  for (int a = 0; a < program.assignments.size(); ++a) {
    Total sum[2] = {};
    const int first = program.first_linking[a], end = program.first_linking[a + 1];
    for (int linking = first; linking < end; ++linking) sum[side(linking)] += dual[linking];
    for (int linking = first; linking < end; ++linking)
      if (sum[0] == sum[1]) {
        dual[linking] = (dual[linking] + 1) / 2;
      } else if (sum[side(linking)] > sum[!side(linking)]) {
        dual[linking] = 0;
      }
  }
  return dual;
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
  point.duals = {counting_duals(program), std::vector<Total>(program.rows())};
  return finished_subprogram(std::move(program), std::move(point), budget);
}

}  // namespace ugm::two_sided
