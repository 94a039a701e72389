#include "alignment/bounds.hpp"

#include "alignment/arithmetic.hpp"

namespace ugm::align {
namespace {

// Numbers that are not zero, by sign, the largest in size first. Zeros fill the other places.
struct Sorted {
  void add(double value) {
    if (value != 0) paced_push(value > 0 ? above : below, value);
  }
  void sort(Budget& budget);

  std::vector<double> above, below;
};

// In pieces, so that a long sort can be stopped.
template <class Before>
void sort_range(double* begin, double* end, Before before, Budget& budget) {
  constexpr std::ptrdiff_t kPiece = 1 << 16;
  if (std::is_sorted(begin, end, before)) return budget.spend(end - begin);
  if (end - begin <= kPiece) {
    budget.spend(50 * (end - begin));
    return std::sort(begin, end, before);
  }
  double* middle = begin + (end - begin) / 2;
  budget.spend(10 * (end - begin));
  std::size_t comparisons = 0;
  std::nth_element(begin, middle, end, [&](double a, double b) {
    Pace::step(comparisons++, 5);
    return before(a, b);
  });
  sort_range(begin, middle, before, budget);
  sort_range(middle, end, before, budget);
}

void Sorted::sort(Budget& budget) {
  sort_range(above.data(), above.data() + above.size(), std::greater<>(), budget);
  sort_range(below.data(), below.data() + below.size(), std::less<>(), budget);
}

// Calls add(flow, distance) for the pairs with the least sum of products, where at least `pairs` of
// the `flow_places` and `distance_places` must meet. Unlike signs meet wherever they can. Of the
// rest, zeros and the smallest entries meet.
template <class Add>
void least_products(const Sorted& flow, const Sorted& distance, std::int64_t flow_places,
                    std::int64_t distance_places, std::int64_t pairs, Add add) {
  const auto count = [](const std::vector<double>& list) {
    return static_cast<std::int64_t>(list.size());
  };
  const std::int64_t up = std::min(count(flow.above), count(distance.below));
  const std::int64_t down = std::min(count(flow.below), count(distance.above));
  for (std::int64_t k = 0; k < up; ++k) add(flow.above[k], distance.below[k]);
  for (std::int64_t k = 0; k < down; ++k) add(flow.below[k], distance.above[k]);
  const auto alike = [&](const std::vector<double>& own, const std::vector<double>& other) {
    const std::int64_t forced =
        std::min({pairs - (flow_places - count(own)) - (distance_places - count(other)), count(own),
                  count(other)});
    for (std::int64_t k = 0; k < forced; ++k)
      add(own[count(own) - 1 - k], other[count(other) - forced + k]);
  };
  alike(flow.above, distance.above);
  alike(flow.below, distance.below);
}

// In a product with a symmetric matrix, only the sums of mirrored entries count. Else both do.
struct Mirroring {
  Mirroring(const Networks& networks, int layer)
      : flows(networks.score != Score::kOverlap && networks.distance.symmetric[layer]),
        distances(networks.score != Score::kOverlap && !flows && networks.flow.symmetric[layer]) {}

  bool any() const { return flows || distances; }
  bool flows, distances;  // which are summed
};

// A layer's entries beside the diagonal, of rows `begin` to `end`. `once` lists each link at one of
// its ends only.
Sorted sorted_entries(const Network& network, int layer, int begin, int end, bool summed, bool once,
                      Budget& budget) {
  Sorted entries;
  for (int i = begin; i < end; ++i) {
    budget.spend(5 + 3 * network.degree(i));
    for (std::size_t link = network.first[i]; link < network.first[i + 1]; ++link) {
      const double* weights = network.weights(link) + 2 * layer;
      if (!once || network.neighbour[link] > i) entries.add(weights[0] + (summed ? weights[1] : 0));
    }
  }
  entries.sort(budget);
  return entries;
}

// The sizes of all that the networks cost in a matching add up to at most this.
double most_size(const Networks& networks) {
  const double tiny = 0x1p-1000;  // for squares that underflow
  if (networks.score != Score::kProduct) return 2 * networks.lone_size() + tiny;
  double size = 0;
  for (int layer = 0; layer < networks.flow.layers; ++layer) {
    double own = 0, other = 0;
    networks.flow.each_entry(layer, [&](int, int, double entry) { own += entry * entry; });
    networks.distance.each_entry(layer, [&](int, int, double entry) { other += entry * entry; });
    size += 1.001 * std::sqrt(own + tiny) * std::sqrt(other + tiny);
  }
  return size;
}

// What the nodes pay alone, apart from their loops; and the sum of those costs' largest sizes.
std::pair<Sum, double> least_unary(const Model& model, Budget& budget) {
  const int count = model.cover_labels ? model.labels : model.nodes;
  std::vector<double> least(count, model.implicit ? 0 : kInfinity), size(count);
  for (int i = 0; i < model.nodes; ++i) {
    budget.spend(2 + 2 * model.count(i));
    if (!model.cover_labels) least[i] = std::min(least[i], model.unmatched[i]);
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) {
      const int k = model.cover_labels ? model.label[c] : i;
      least[k] = std::min(least[k], model.cost[c]);
      size[k] = std::max(size[k], std::abs(model.cost[c]));
    }
  }
  std::pair<Sum, double> total{model.constant, 0};
  for (int k = 0; k < count; ++k) total.first += least[k], total.second += size[k];
  return total;
}

}  // namespace

Sum bound_by_extremes(const Model& model) {
  const Networks& networks = *model.networks;
  Budget unlimited(kInfinity, kEndless, [] {});
  auto [bound, size] = least_unary(model, unlimited);
  if (networks.score == Score::kDifference) return bound;
  for (int layer = 0; layer < networks.flow.layers; ++layer) {
    double low = 0, high = 0, sum = 0;
    networks.distance.each_entry(layer, [&](int, int, double entry) {
      low = std::min(low, entry), high = std::max(high, entry);
    });
    networks.flow.each_entry(layer, [&](int, int, double entry) {
      sum += std::min(networks.meeting(entry, low), networks.meeting(entry, high));
    });
    bound += sum;
    size -= sum;
  }
  return bound + -0x1p-20 * size;  // far more than all rounding
}

Sum bound_by_entries(const Model& model, Budget& budget) {
  const Networks& networks = *model.networks;
  const std::int64_t n = model.nodes, m = model.labels, matched = least_matched(model);
  auto [bound, size] = least_unary(model, budget);
  std::size_t products = 0;
  const auto add = [&, &sum = bound](double flow, double distance) {
    Pace::step(products++, 10);
    sum += networks.meeting(flow, distance);
  };
  for (int layer = 0; layer < networks.flow.layers; ++layer) {
    Sorted own, other;
    for (int i = 0; i < n; ++i) own.add(networks.flow.loops(i)[layer]);
    for (int s = 0; s < m; ++s) other.add(networks.distance.loops(s)[layer]);
    own.sort(budget), other.sort(budget);
    least_products(own, other, n, m, matched, add);

    const Mirroring summed(networks, layer);
    const bool once = summed.any();
    own = sorted_entries(networks.flow, layer, 0, model.nodes, summed.flows, once, budget);
    other =
        sorted_entries(networks.distance, layer, 0, model.labels, summed.distances, once, budget);
    const auto pairs = [&](std::int64_t count) { return count * (count - 1) / (once ? 2 : 1); };
    least_products(own, other, pairs(n), pairs(m), pairs(matched), add);
  }
  bound = bound + full_folding(model).constant();
  if (Arithmetic(model, budget).exact) return bound;
  return bound + -2 * networks.rounding_share() * (size + most_size(networks));
}

double gilmore_lawler_work(const Model& model) {
  const Network &flow = model.networks->flow, &distance = model.networks->distance;
  const double degree = std::min(static_cast<double>(flow.links()) / std::max(1, model.nodes),
                                 static_cast<double>(distance.links()) / std::max(1, model.labels));
  return candidate_count(model) * flow.layers * (100 + 2 * degree);
}

Model gilmore_lawler(const Model& model, Budget& budget) {
  const Networks& networks = *model.networks;
  const int layers = networks.flow.layers;
  std::vector<Sorted> flows(layers), distances;
  for (int s = 0; s < model.labels; ++s)
    for (int layer = 0; layer < layers; ++layer)
      distances.push_back(sorted_entries(networks.distance, layer, s, s + 1,
                                         Mirroring(networks, layer).distances, false, budget));
  const bool exact = Arithmetic(model, budget).exact;
  const double size = least_unary(model, budget).second + most_size(networks);
  const Folding folding = full_folding(model);
  // The sums below round once per link of a node and layer.
  const double share = networks.rounding_share() + 0x1p-52 * layers * model.nodes;
  const std::int64_t matched = least_matched(model);

  Builder builder(model.nodes, model.labels, static_cast<std::int64_t>(candidate_count(model)));
  for (int i = 0; i < model.nodes; ++i) {
    for (int layer = 0; layer < layers; ++layer)
      flows[layer] = sorted_entries(networks.flow, layer, i, i + 1,
                                    Mirroring(networks, layer).flows, false, budget);
    each_candidate(model, i, [&](int s, double unary) {
      double cost = folding.node_cost(i, s, unary);
      for (int layer = 0; layer < layers; ++layer) {
        double sum = 0;
        least_products(
            flows[layer], distances[std::size_t{1} * s * layers + layer], model.nodes - 1,
            model.labels - 1, matched - 1,
            [&](double flow, double distance) { sum += networks.meeting(flow, distance); });
        cost += Mirroring(networks, layer).any() ? sum / 2 : sum;
      }
      budget.spend(layers * (20 + std::min(networks.flow.degree(i), networks.distance.degree(s))));
      builder.add_candidate(i, s, cost);
    });
  }
  builder.close_candidates(std::nullopt);
  Model linear = builder.finish();
  linear.unmatched = model.unmatched;
  linear.cover_labels = model.cover_labels;
  linear.constant = model.constant + folding.constant() + (exact ? 0 : -2 * share * size);
  return linear;
}

}  // namespace ugm::align
