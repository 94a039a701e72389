#include "semidefinite/remainder.hpp"

#include <numeric>

#include "costs/linear_assignment.hpp"

namespace ugm::semidefinite {

Remainder::Remainder(std::shared_ptr<const Lifted> whole)
    : constant(whole->constant),
      whole_(std::move(whole)),
      fate_(whole_->size(), kFree),
      served_(whole_->lines()) {
  for (int a = 0; a < whole_->size(); ++a) {
    unary_.push_back(whole_->row(a)[a]);
    if (unary_[a] >= whole_->conflict) kill(a);
  }
}

void Remainder::take(int variable) {
  empty_ |= variable == kNone || fate_[variable] == kDead;
  if (empty_ || is_taken(variable)) return;
  fate_[variable] = kTaken;
  constant += unary_[variable];
  for (int line : whole_->variables[variable].lines)
    if (line != kNone) served_[line] = true;
  const Total* row = whole_->row(variable);
  for (int b = 0; b < whole_->size(); ++b) {
    if (!is_free(b)) continue;
    unary_[b] += row[b];
    if (row[b] >= whole_->conflict) kill(b);
  }
}

void Remainder::kill(int variable) {
  if (variable == kNone) return;
  empty_ |= is_taken(variable);
  fate_[variable] = kDead;
}

bool Remainder::take_forced(Budget& budget) {
  std::vector<int> count, last(whole_->lines());
  for (bool again = true; again;) {
    budget.spend(10 * Work{whole_->size()});
    free.clear();
    count.assign(whole_->lines(), 0);
    for (int a = 0; a < whole_->size(); ++a) {
      if (!is_free(a)) continue;
      free.push_back(a);
      for (int line : whole_->variables[a].lines)
        if (line != kNone) ++count[line], last[line] = a;
    }
    again = false;
    for (int line = 0; line < whole_->lines(); ++line) {
      if (served_[line] || count[line] > 1) continue;
      take(count[line] == 1 ? last[line] : kNone);
      again = true;
    }
    if (empty_) return false;
  }

  std::vector<int> number(whole_->lines());
  lines = node_lines = 0;
  for (int line = 0; line < whole_->lines(); ++line) {
    if (!served_[line]) number[line] = lines++;
    if (line < whole_->nodes) node_lines = lines;
  }
  lines_of.clear();
  for (int a : free) {
    lines_of.push_back(whole_->variables[a].lines);
    for (int& line : lines_of.back())
      if (line != kNone) line = number[line];
  }
  return true;
}

Total Remainder::spread(Budget& budget) const {
  Total low = kNoMatching, high = kNoBound;
  for (std::size_t k = 0; k < free.size(); ++k) {
    budget.spend(2 * static_cast<Work>(k));
    const Total* row = whole_->row(free[k]);
    for (std::size_t l = 0; l < k; ++l)
      if (const Total cost = row[free[l]]; cost < whole_->conflict)
        low = std::min(low, cost), high = std::max(high, cost);
  }
  return std::max<Total>(0, high - low);
}

// A label's cost of staying unused is paid in advance, and taken off the assignments to it.
std::optional<Remainder::Assigned> Remainder::assign(const std::vector<Total>& costs,
                                                     Budget& budget) const {
  const Costs<Total>& states = *whole_->states;
  std::vector<Total> cost(states.size()), marks(states.size(), states.dead());
  std::vector<Total> unused(states.labels());
  for (std::size_t k = 0; k < free.size(); ++k)
    if (const Assignment a = whole_->assignment(free[k]); a.node == kNone)
      unused[a.label] = costs[k];
  for (int a = 0, k = 0; a < whole_->first.back(); ++a) {
    const int at = whole_->variables[a].state;
    if (is_free(a)) cost[at] = costs[k++] - unused[states.label[at]];
    if (fate_[a] != kDead) marks[at] = 0;
  }
  const LinearAssignment<Total> linear(states, cost.data(), marks.data(), budget);
  if (!linear.feasible()) return std::nullopt;

  Assigned assigned{std::accumulate(unused.begin(), unused.end(), linear.total), {}, {}};
  for (int i = 0; i < whole_->nodes; ++i)
    assigned.variables.push_back(whole_->first[i] + linear.states[i]);
  const auto priced = [&](int at) { return cost[at] + linear.price[states.label[at]]; };
  for (int a : free) {
    const int node = whole_->variables[a].lines[0], at = whole_->variables[a].state;
    assigned.reduced.push_back(
        node == kNone ? 0 : priced(at) - priced(states.first[node] + linear.states[node]));
  }
  return assigned;
}

}  // namespace ugm::semidefinite
