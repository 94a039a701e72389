#include "two_sided/terms.hpp"

#include <algorithm>

namespace ugm::two_sided {
namespace {

struct Pair {
  int one, other;
  Total cost;
};

Picks picks_of(const Model& model, const Survey& survey, const Grid& grid, Budget& budget) {
  Picks picks;
  picks.nodes = model.nodes;
  picks.labels = model.labels + model.nodes;
  const std::size_t most = model.label.size() + model.nodes;
  picks.first.reserve(model.nodes + 1);
  picks.node.reserve(most), picks.label.reserve(most), picks.cost.reserve(most);
  for (int i = 0; i < model.nodes; ++i) {
    budget.spend(10 + 5 * Work{model.count(i)});
    const auto add = [&](int label, double cost) {
      picks.node.push_back(i);
      picks.label.push_back(label);
      picks.cost.push_back(grid(cost, survey.nodes[i].low));
    };
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) add(model.label[c], model.cost[c]);
    if (model.unmatched[i] != kInfinity) add(model.labels + i, model.unmatched[i]);
    picks.first.push_back(picks.size());
  }
  return picks;
}

Total highest_ordinary(std::vector<Total>& costs) {
  const auto usual = costs.begin() + static_cast<std::ptrdiff_t>(costs.size() / 4);
  std::nth_element(costs.begin(), usual, costs.end());
  const double outlier = tuning::kOutlier * static_cast<double>(*usual);
  Total highest = 0;
  for (Total cost : costs)
    if (static_cast<double>(cost) < outlier) highest = std::max(highest, cost);
  return highest;
}

// Appends a table's entries relative to a base, which it returns. The base is the cost of what is
// not listed or, where that would make many penalties, the highest ordinary cost.
Total add_table(const Picks& picks, const Group<2>& group, const std::vector<Term<2>>& terms,
                const Span& span, const Grid& grid, std::vector<Pair>& pairs) {
  const auto [i, j] = group.node;
  const Total unlisted = grid(std::clamp(0.0, span.low, span.high), span.low);
  const auto begin = static_cast<std::ptrdiff_t>(pairs.size());
  std::vector<Total> penalties;
  for (std::size_t k = group.begin; k < group.end; ++k) {
    const Total cost = grid(terms[k].cost, span.low);
    if (cost == unlisted) continue;
    pairs.push_back({picks.first[i] + terms[k].choice[0], picks.first[j] + terms[k].choice[1],
                     cost - unlisted});
    if (cost > unlisted && cost < grid.top()) penalties.push_back(cost);
  }
  const Work entries =
      Work{picks.first[i + 1] - picks.first[i]} * (picks.first[j + 1] - picks.first[j]);
  const bool many = static_cast<Work>(penalties.size()) * tuning::kEntriesPerPenalty >= entries;
  if (!many || begin + entries > kMaxTerms) return unlisted;
  const Total highest = highest_ordinary(penalties);

  const std::vector<Pair> listed(pairs.begin() + begin, pairs.end());
  pairs.erase(pairs.begin() + begin, pairs.end());
  auto next = listed.begin();
  for (int a = picks.first[i]; a < picks.first[i + 1]; ++a)
    for (int b = picks.first[j]; b < picks.first[j + 1]; ++b) {
      Total cost = unlisted - highest;
      if (next != listed.end() && next->one == a && next->other == b) cost += next++->cost;
      if (cost != 0 && picks.label[a] != picks.label[b]) pairs.push_back({a, b, cost});
    }
  return highest;
}

}  // namespace

Terms::Terms(const Model& model, const Survey& survey, const Grid& grid, Budget& budget)
    : picks(picks_of(model, survey, grid, budget)),
      grain(grid.grain()),
      model_labels(model.labels) {
  std::vector<Pair> all;
  all.reserve(model.pairs.terms.size());
  for (std::size_t g = 0; g < survey.pairs.size(); ++g) {
    const std::size_t before = all.size();
    constant +=
        add_table(picks, model.pairs.groups[g], model.pairs.terms, survey.pairs[g], grid, all);
    budget.spend(20 + 10 * static_cast<Work>(all.size() - before));
  }
  pairs = static_cast<Work>(all.size());
  partners = Lists<Partner>(picks.size(), [&](auto add) {
    for (const Pair& pair : all) {
      budget.spend(3);
      add(pair.one, {pair.other, pair.cost});
      add(pair.other, {pair.one, pair.cost});
    }
  });
  lowest_term.resize(picks.size());
  for (const Pair& pair : all)
    for (int pick : {pair.one, pair.other})
      lowest_term[pick] = std::min(lowest_term[pick], pair.cost);
}

int Terms::find(int node, int label) const {
  const int first = picks.first[node], count = picks.first[node + 1] - first;
  const int *begin = picks.label.data() + first, *end = begin + count;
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
  found.picks.reserve(choice.size());
  for (int pick : choice) found.picks.push_back(in_model(pick));
  return found;
}

Total Terms::between(int pick, int other) const {
  const auto list = partners[pick];
  const Partner* found = std::partition_point(
      list.begin(), list.end(), [&](const Partner& partner) { return partner.pick < other; });
  return found != list.end() && found->pick == other ? found->cost : 0;
}

Total Terms::total(const Choice& choice) const {
  Total sum = constant;
  for (int pick : choice) {
    sum += picks.cost[pick];
    for (const Partner& partner : partners[pick])
      if (partner.pick < pick && choice[picks.node[partner.pick]] == partner.pick)
        sum += partner.cost;
  }
  return sum;
}

}  // namespace ugm::two_sided
