#include "two_sided/multipliers.hpp"

#include <cmath>

#include "two_sided/dual_bound.hpp"

namespace ugm::two_sided {

std::vector<Multiplier> multipliers_of(const TwoSided& relaxation, Budget& budget) {
  const auto& [shared, point] = relaxation.subprogram();
  const Program& program = *shared;
  const Assignments& all = relaxation.terms().assignments;
  const Duals duals = DualBound(program, point, budget).duals;
  budget.spend(5 * program.size());

  std::vector<int> row_of(program.first_penalty_row(), kNone);
  for (int a = 0; a < program.assignments.size(); ++a) {
    row_of[program.assignments.node[a]] = all.node[program.origin[a]];
    row_of[program.label_row(a)] = all.nodes + all.label[program.origin[a]];
  }
  std::vector<Multiplier> found;
  const auto add = [&](int assignment, int row, Total dual) {
    if (dual != 0 && row != kNone)
      found.push_back({assignment, row, std::ldexp(static_cast<double>(dual), program.shift)});
  };
  for (int row = program.assignments.nodes; row < program.first_penalty_row(); ++row)
    add(kNone, row_of[row], duals.row[row]);
  for (int a = 0; a < program.assignments.size(); ++a)
    for (int k = program.first_linking[a]; k < program.first_linking[a + 1]; ++k)
      if (point.assignment_alive[a])
        add(program.origin[a], row_of[program.linking_row[k]], duals.linking[k]);
  // The later assignment takes a penalty's dual value. The table's row minima charge the other.
  const Total* dual = duals.row.data() + program.first_penalty_row();
  for (const Penalty& penalty : program.penalties) {
    const auto [earlier, later] = std::minmax(penalty.assignment[0], penalty.assignment[1]);
    add(program.origin[later], all.node[program.origin[earlier]], -*dual++);
  }
  return found;
}

}  // namespace ugm::two_sided
