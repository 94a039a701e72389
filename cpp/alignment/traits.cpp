#include "alignment/traits.hpp"

#include "alignment/tuning.hpp"
#include "core/rough.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;
using Numbers = std::vector<double>;

// One side of all channels, with the entries' sizes in units of their mean.
struct Side {
  template <class Visit>
  void each(int i, Visit visit) const {
    for (const Channel& channel : channels) {
      const double per_size = 1 / (channel.*size);
      (channel.*matrix).each(i, [&](int j, double entry) { visit(j, std::abs(entry) * per_size); });
    }
  }

  const std::vector<Channel>& channels;
  Sparse<double> Channel::* matrix;
  double Channel::* size;
  int count;
};

Numbers weights(const Side& side, Budget& budget) {
  Numbers sums(side.count);
  for (int i = 0; i < side.count; ++i)
    side.each(i, [&](int, double entry) { sums[i] += entry, budget.spend(2); });
  return sums;
}

Numbers means_around(const Side& side, const Numbers& weight, const Numbers& of, Budget& budget) {
  Numbers means(side.count);
  for (int i = 0; i < side.count; ++i) {
    side.each(i, [&](int j, double entry) { means[i] += entry * of[j], budget.spend(2); });
    if (weight[i] > 0) means[i] /= weight[i];
  }
  return means;
}

// Each triangle is met from its node with the fewest links, so that hubs cost little.
Numbers triangles(const Side& side, Budget& budget) {
  std::vector<int> degree(side.count), mark(side.count, -1);
  for (int i = 0; i < side.count; ++i) side.each(i, [&](int, double) { ++degree[i]; });
  Sparse<char> later;
  for (int i = 0; i < side.count; later.end_row(), ++i)
    side.each(i, [&](int j, double) {
      if (std::pair(degree[i], i) < std::pair(degree[j], j) && std::exchange(mark[j], i) != i)
        later.add(j, 1);
    });
  Numbers counts(side.count);
  mark.assign(side.count, -1);
  for (int i = 0; i < side.count; ++i) {
    later.each(i, [&](int j, char) { mark[j] = i; });
    later.each(i, [&](int j, char) {
      budget.spend(10 + 2 * later.degree(j));
      later.each(j, [&](int k, char) {
        if (mark[k] == i) ++counts[i], ++counts[j], ++counts[k];
      });
    });
  }
  return counts;
}

// With the mean of the linked nodes at 0, so that it does not matter which side has more links.
std::vector<Trait> traits_of(const Side& side, bool sparse, Budget& budget) {
  const Numbers own = weights(side, budget), near = means_around(side, own, own, budget);
  const Numbers far = means_around(side, own, near, budget);
  const Numbers closed = sparse ? triangles(side, budget) : Numbers(side.count);
  const Numbers* all[kTraits] = {&own, &near, &far, &closed};
  std::vector<Trait> traits(side.count);
  for (int k = 0; k < kTraits; ++k) {
    double sum = 0, linked = 0;
    for (int i = 0; i < side.count; ++i) {
      traits[i][k] = rough_log2(static_cast<float>(1 + (*all[k])[i]));
      sum += traits[i][k], linked += own[i] > 0;
    }
    for (Trait& trait : traits)
      trait[k] = static_cast<float>((trait[k] - sum / std::max(1.0, linked)) * kTraitWeights[k]);
  }
  return traits;
}

}  // namespace

Traits::Traits(const Graphs& graphs, bool wanted, Budget& budget)
    : nodes(graphs.nodes), labels(graphs.labels) {
  if (!wanted) return;
  const bool sparse = graphs.flows <= kMostTriangleDegree * graphs.nodes &&
                      graphs.distances <= kMostTriangleDegree * graphs.labels;
  nodes = traits_of({graphs.channels, &Channel::flow, &Channel::flow_size, graphs.nodes}, sparse,
                    budget);
  labels = traits_of({graphs.channels, &Channel::distance, &Channel::distance_size, graphs.labels},
                     sparse, budget);
}

}  // namespace ugm::align
