#include "two_sided/program.hpp"

namespace ugm::two_sided {
namespace {

// Removes the linking constraints that have no reward. One with a single reward goes too if its
// owner's other constraint on that reward stays, which implies it and takes over its dual value.
void drop_idle_linkings(Program& program, std::vector<Total>& dual, Budget& budget) {
  budget.spend(8 * program.size());
  std::vector<int> size(program.linkings());
  for (const Reward& reward : program.rewards)
    for (int linking : reward.linking) ++size[linking];
  size[kNoLinking] = 0;
  for (const Reward& reward : program.rewards)
    for (int k = 0; k < 4; ++k) {
      const int linking = reward.linking[k], sibling = reward.linking[k ^ 1];
      if (size[linking] != 1 || size[sibling] == 0) continue;
      size[linking] = 0;
      dual[sibling] = std::min(dual[sibling] + dual[linking], program.most_linking_dual);
    }
  budget.spend(8 * program.size());
  std::vector<int>& renamed = size;
  int kept = 1;
  for (int a = 0, linking = 1; a < program.assignments.size(); ++a) {
    for (; linking < program.first_linking[a + 1]; ++linking) {
      const bool keep = size[linking] > 0;
      program.linking_row[kept] = program.linking_row[linking];
      dual[kept] = dual[linking];
      renamed[linking] = keep ? kept : kNoLinking;
      kept += keep;
    }
    program.first_linking[a + 1] = kept;
  }
  program.linking_row.resize(kept);
  dual.resize(kept);
  for (Reward& reward : program.rewards)
    for (int& linking : reward.linking) linking = renamed[linking];
}

void list_members(Program& program, Budget& budget) {
  program.linking_rewards = Lists<int>(program.linkings(), [&](auto add) {
    budget.spend(6 * program.size());
    for (std::size_t e = 0; e < program.rewards.size(); ++e)
      for (int linking : program.rewards[e].linking)
        if (linking != kNoLinking) add(linking, static_cast<int>(e));
  });
  program.row_assignments = Lists<int>(program.rows(), [&](auto add) {
    for (int a = 0; a < program.assignments.size(); ++a) {
      add(program.assignments.node[a], a);
      add(program.label_row(a), a);
    }
    int row = program.first_penalty_row();
    for (const Penalty& penalty : program.penalties) {
      for (int assignment : penalty.assignment) add(row, assignment);
      ++row;
    }
  });
}

}  // namespace

std::size_t Program::bytes() const {
  return rewards.size() * (sizeof(Reward) + 4 * sizeof(int)) +
         penalties.size() * (sizeof(Penalty) + 3 * sizeof(int)) +
         assignments.node.size() * (sizeof(Total) + 6 * sizeof(int)) +
         (2 * linking_row.size() + fixed.size()) * sizeof(int);
}

Subprogram finished_subprogram(Program program, Point point, Budget& budget) {
  budget.spend(1000);
  drop_idle_linkings(program, point.duals.linking, budget);
  list_members(program, budget);
  point.assignment_alive.assign(program.assignments.size(), true);
  point.reward_alive.assign(program.rewards.size(), true);
  return {std::make_shared<const Program>(std::move(program)), std::move(point)};
}

void reduce_costs(const Program& program, const Duals& duals, std::vector<Total>& reduced) {
  const Assignments& assignments = program.assignments;
  reduced.resize(assignments.size());
  for (int a = 0; a < assignments.size(); ++a) {
    Total cost =
        assignments.cost[a] + duals.row[assignments.node[a]] + duals.row[program.label_row(a)];
    for (int linking = program.first_linking[a]; linking < program.first_linking[a + 1]; ++linking)
      cost -= duals.linking[linking];
    reduced[a] = cost;
  }
  const Total* dual = duals.row.data() + program.first_penalty_row();
  for (std::size_t k = 0; k < program.penalties.size(); ++k)
    for (int assignment : program.penalties[k].assignment) reduced[assignment] += dual[k];
}

}  // namespace ugm::two_sided
