#include "two_sided/terms.hpp"

#include <algorithm>

#include "core/quantile.hpp"

namespace ugm::two_sided {
namespace {

struct Pair {
  int one, other;
  Total cost;
};

Assignments assignments_of(const Model& model, const CostStatistics& statistics, const Grid& grid,
                           Budget& budget) {
  Assignments assignments;
  assignments.nodes = model.nodes;
  assignments.labels = model.labels + model.nodes;
  const std::size_t most = model.label.size() + model.nodes;
  assignments.first.reserve(model.nodes + 1);
  assignments.node.reserve(most), assignments.label.reserve(most), assignments.cost.reserve(most);
  for (int i = 0; i < model.nodes; ++i) {
    budget.spend(10 + 5 * Work{model.count(i)});
    const auto add = [&](int label, double cost) {
      assignments.node.push_back(i);
      assignments.label.push_back(label);
      assignments.cost.push_back(grid(cost, statistics.nodes[i].low));
    };
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) add(model.label[c], model.cost[c]);
    if (model.unmatched[i] != kInfinity) add(model.labels + i, model.unmatched[i]);
    assignments.first.push_back(assignments.size());
  }
  return assignments;
}

Total highest_but_outliers(std::vector<Total>& costs) {
  const Total usual = kth_smallest(costs, costs.size() / 4);
  const double outlier = tuning::kOutlier * static_cast<double>(usual);
  Total highest = 0;
  for (Total cost : costs)
    if (static_cast<double>(cost) < outlier) highest = std::max(highest, cost);
  return highest;
}

// Appends a table's entries relative to a base, which it returns. The base is the cost of what is
// not listed or, where that would make many penalties, the highest cost that is no outlier.
Total add_table(const Assignments& assignments, const Group<2>& group,
                const std::vector<Term<2>>& terms, const Span& span, const Grid& grid,
                std::vector<Pair>& pairs) {
  const auto [i, j] = group.node;
  const Total unlisted = grid(std::clamp(0.0, span.low, span.high), span.low);
  const auto begin = static_cast<std::ptrdiff_t>(pairs.size());
  std::vector<Total> penalties;
  for (std::size_t k = group.begin; k < group.end; ++k) {
    const Total cost = grid(terms[k].cost, span.low);
    if (cost == unlisted) continue;
    pairs.push_back({assignments.first[i] + terms[k].choice[0],
                     assignments.first[j] + terms[k].choice[1], cost - unlisted});
    if (cost > unlisted && cost < grid.top()) penalties.push_back(cost);
  }
  const Work entries = Work{assignments.first[i + 1] - assignments.first[i]} *
                       (assignments.first[j + 1] - assignments.first[j]);
  const bool many = static_cast<Work>(penalties.size()) * tuning::kEntriesPerPenalty >= entries;
  if (!many || begin + entries > kMaxTerms) return unlisted;
  const Total highest = highest_but_outliers(penalties);

  const std::vector<Pair> listed(pairs.begin() + begin, pairs.end());
  pairs.erase(pairs.begin() + begin, pairs.end());
  auto next = listed.begin();
  for (int a = assignments.first[i]; a < assignments.first[i + 1]; ++a)
    for (int b = assignments.first[j]; b < assignments.first[j + 1]; ++b) {
      Total cost = unlisted - highest;
      if (next != listed.end() && next->one == a && next->other == b) cost += next++->cost;
      if (cost != 0 && assignments.label[a] != assignments.label[b]) pairs.push_back({a, b, cost});
    }
  return highest;
}

}  // namespace

Terms::Terms(const Model& model, const CostStatistics& statistics, const Grid& grid, Budget& budget)
    : assignments(assignments_of(model, statistics, grid, budget)),
      objective_step(grid.objective_step()),
      model_labels(model.labels) {
  std::vector<Pair> all;
  all.reserve(model.pairs.terms.size());
  for (std::size_t g = 0; g < statistics.pairs.size(); ++g) {
    const std::size_t before = all.size();
    constant += add_table(assignments, model.pairs.groups[g], model.pairs.terms,
                          statistics.pairs[g], grid, all);
    budget.spend(20 + 10 * static_cast<Work>(all.size() - before));
  }
  pairs = static_cast<Work>(all.size());
  partners = Lists<Partner>(assignments.size(), [&](auto add) {
    for (const Pair& pair : all) {
      budget.spend(3);
      add(pair.one, {pair.other, pair.cost});
      add(pair.other, {pair.one, pair.cost});
    }
  });
  lowest_term.resize(assignments.size());
  for (const Pair& pair : all)
    for (int assignment : {pair.one, pair.other})
      lowest_term[assignment] = std::min(lowest_term[assignment], pair.cost);
}

int Terms::find(int node, int label) const {
  const int first = assignments.first[node], count = assignments.first[node + 1] - first;
  const int *begin = assignments.label.data() + first, *end = begin + count;
  if (label < count && begin[label] == label) return first + label;
  if (count > 0 && end[-1] == label) return first + count - 1;
  const int* found = std::lower_bound(begin, end, label);
  return found != end && *found == label ? first + static_cast<int>(found - begin) : kNone;
}

Choice Terms::choice_of(const Labeling& labeling) const {
  Choice choice;
  choice.reserve(labeling.size());
  for (int label : labeling) {
    choice.push_back(find({static_cast<int>(choice.size()), label}));
    if (choice.back() == kNone) return {};
  }
  return choice;
}

Matching Terms::matching(const Choice& choice, Total total) const {
  Matching found{{}, total};
  found.assignments.reserve(choice.size());
  for (int assignment : choice) found.assignments.push_back(in_model(assignment));
  return found;
}

Total Terms::between(int assignment, int other) const {
  const auto list = partners[assignment];
  const Partner* found = std::partition_point(
      list.begin(), list.end(), [&](const Partner& partner) { return partner.assignment < other; });
  return found != list.end() && found->assignment == other ? found->cost : 0;
}

Total Terms::total(const Choice& choice) const {
  Total sum = constant;
  for (int assignment : choice) {
    sum += assignments.cost[assignment];
    for (const Partner& partner : partners[assignment])
      if (partner.assignment < assignment &&
          choice[assignments.node[partner.assignment]] == partner.assignment)
        sum += partner.cost;
  }
  return sum;
}

}  // namespace ugm::two_sided
