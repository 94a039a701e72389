#include "model/model.hpp"

#include <algorithm>

namespace ugm {
namespace {

void add_products(const Koopmans& koopmans, const Labeling& labeling, Sum& energy) {
  const std::size_t n = labeling.size();
  for (std::size_t i = 0; i < n; ++i) {
    energy += koopmans.flow[i * n + i] * koopmans.distance[labeling[i] * (n + 1)];
    for (std::size_t j = i + 1; j < n; ++j)
      energy += koopmans.pair_cost(n, i, labeling[i], j, labeling[j]);
  }
}

}  // namespace

int Model::choice(int node, int wanted) const {
  if (count(node) == labels) return wanted;
  const int *begin = label.data() + first[node], *end = label.data() + first[node + 1];
  const int* found = std::lower_bound(begin, end, wanted);
  return found != end && *found == wanted ? static_cast<int>(found - begin) : -1;
}

Sum Model::energy(const Labeling& labeling) const {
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
    chosen[i] = choice(i, labeling[i]);
    if (chosen[i] < 0 || taken[labeling[i]]) return kInfinity;
    taken[labeling[i]] = true;
    ++matched;
    total += cost[first[i] + chosen[i]];
  }
  if (cover_labels && matched < labels) return kInfinity;
  for (const Group<2>& group : pairs.groups) total += pairs.paid(group, chosen);
  for (const Group<3>& group : triples.groups) total += triples.paid(group, chosen);
  if (koopmans) add_products(*koopmans, labeling, total);
  return total;
}

}  // namespace ugm
