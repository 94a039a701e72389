#include "model/model.hpp"

#include <algorithm>

#include "model/networks.hpp"

namespace ugm {

int Model::choice(int node, int wanted) const {
  if (count(node) == labels) return wanted;
  const int *begin = label.data() + first[node], *end = label.data() + first[node + 1];
  const int* found = std::lower_bound(begin, end, wanted);
  return found != end && *found == wanted ? static_cast<int>(found - begin) : -1;
}

bool Model::has_unmatched_costs() const {
  const auto finite = [](double cost) { return cost != kInfinity; };
  return !cover_labels &&
         (nodes > labels || std::any_of(unmatched.begin(), unmatched.end(), finite));
}

bool Model::has_integer_costs() const {
  const auto whole = [](double value) { return value == std::floor(value); };
  const auto all_whole = [&](const auto& terms) {
    return std::all_of(terms.begin(), terms.end(),
                       [&](const auto& term) { return whole(term.cost); });
  };
  bool all = std::all_of(cost.begin(), cost.end(), whole) &&
             std::all_of(unmatched.begin(), unmatched.end(), whole) && all_whole(pairs.terms) &&
             all_whole(triples.terms) && constant - std::floor(constant.value()) == 0;
  return all && (!networks || (networks->flow.has_integer_entries() &&
                               networks->distance.has_integer_entries()));
}

Sum Model::energy(const Labeling& labeling) const {
  if (objective) return objective->energy(labeling);
  Sum total = constant;
  std::vector<int> chosen(nodes, -1);
  std::vector<bool> taken(labels);
  int matched = 0;
  for (int i = 0; i < nodes; ++i) {
    if (labeling[i] == kUnmatched) {
      if (unmatched[i] == kInfinity) return kInfinity;
      total += unmatched[i];
      continue;
    }
    if (taken[labeling[i]]) return kInfinity;
    taken[labeling[i]] = true;
    ++matched;
    if (networks) {
      total += networks->node_cost(i, labeling[i], unary_cost(*this, i, labeling[i]));
      continue;
    }
    chosen[i] = choice(i, labeling[i]);
    if (chosen[i] < 0) return kInfinity;
    total += cost[first[i] + chosen[i]];
  }
  if (cover_labels && matched < labels) return kInfinity;
  for (const Group<2>& group : pairs.groups) total += pairs.paid(group, chosen);
  for (const Group<3>& group : triples.groups) total += triples.paid(group, chosen);
  if (networks) add_pair_costs(*networks, labeling, total);
  return total;
}

}  // namespace ugm
