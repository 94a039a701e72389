#include "alignment/bounds.hpp"

#include "costs/entries.hpp"
#include "costs/statistics.hpp"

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

// How many nodes every matching has.
std::int64_t least_matched(const Model& model) {
  if (model.cover_labels) return model.labels;
  return std::count(model.unmatched.begin(), model.unmatched.end(), kInfinity);
}

// Against a symmetric matrix, only the sums of mirrored entries count. Else both entries do.
struct Mirroring {
  Mirroring(const Networks& networks, int layer)
      : flows(networks.distance.symmetric[layer]),
        distances(!flows && networks.flow.symmetric[layer]) {}

  bool any() const { return flows || distances; }
  bool flows, distances;  // which are summed
};

double largest(const Network& network, int layer) {
  double most = 0;
  network.each_entry(layer,
                     [&](int, int, double entry) { most = std::max(most, std::abs(entry)); });
  return most;
}

// The greatest unit of some numbers, or 0 once it is no more than their last bits.
class Unit {
 public:
  void include(double value) {
    value = std::abs(value);
    if (lost_ || value == 0 || value == kInfinity || value == std::exchange(last_, value)) return;
    if (unit_ == 1 && value < 0x1p62 && value == static_cast<double>(std::int64_t(value))) return;
    unit_ = common_unit(value, unit_);
    lost_ = unit_ < 0x1p-400 || (unit_ != std::floor(unit_) && unit_ < value * 0x1p-30);
  }
  bool lost() const { return lost_; }
  double value() const { return lost_ ? 0 : unit_; }

 private:
  double unit_ = 0, last_ = 0;
  bool lost_ = false;
};

// Sums and products of multiples of a power of two stay such multiples when they are rounded.
struct Arithmetic {
  Arithmetic(const Model& model, Budget& budget);

  double unit = 0;     // of every cost
  bool exact = false;  // no cost is rounded, nor any sum of one per node
};

Arithmetic::Arithmetic(const Model& model, Budget& budget) {
  const auto& [flow, distance] = *model.networks;
  Unit all;
  double most = 0;
  for (const std::vector<double>* costs : {&model.cost, &model.unmatched})
    for (double cost : *costs) {
      all.include(cost);
      if (cost != kInfinity) most = std::max(most, std::abs(cost));
      budget.spend(3);
    }
  double bit = all.value() > 0 ? binary_unit(all.value()) : kInfinity;
  for (int layer = 0; layer < flow.layers; ++layer) {
    Unit own, other;
    flow.each_entry(layer, [&](int, int, double entry) { own.include(entry), budget.spend(4); });
    distance.each_entry(layer,
                        [&](int, int, double entry) { other.include(entry), budget.spend(4); });
    if (own.lost() || other.lost()) return;
    if (own.value() == 0 || other.value() == 0) continue;
    most += 2 * largest(flow, layer) * largest(distance, layer);
    bit = std::min(bit, binary_unit(own.value()) * binary_unit(other.value()));
    bool twice = flow.symmetric[layer] && distance.symmetric[layer];
    for (int i = 0; i < flow.size; ++i) twice &= flow.loops(i)[layer] == 0;
    all.include(own.value() * other.value() * (twice ? 2 : 1));
  }
  if (all.lost()) return;
  exact = bit == kInfinity || most * (model.nodes + 1) < bit * 0x1p52;
  unit = exact ? all.value() : bit >= 1;
}

// Either way, a cost's rounding and that of the bound's own terms are within this share of the
// sizes of their products.
double rounding_share(const Networks& networks) { return (networks.flow.layers + 3) * 0x1p-52; }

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

// The sum of a layer's sizes of products, in any matching, is at most this.
double most_size(const Networks& networks, int layer) {
  double own = 0, other = 0;
  networks.flow.each_entry(layer, [&](int, int, double entry) { own += entry * entry; });
  networks.distance.each_entry(layer, [&](int, int, double entry) { other += entry * entry; });
  const double tiny = 0x1p-1000;  // for squares that underflow
  return 1.001 * std::sqrt(own + tiny) * std::sqrt(other + tiny);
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

Scale scale_of_networks(const Model& model, Budget& budget) {
  const auto& [flow, distance] = *model.networks;
  double ordinary = kInfinity;
  const auto include = [&](double difference) {
    if (difference > 0) ordinary = std::min(ordinary, difference);
  };
  for (int layer = 0; layer < flow.layers; ++layer)
    include(scale_of_entries(flow, layer, 0, budget).ordinary *
            scale_of_entries(distance, layer, 0, budget).ordinary);
  if (!model.implicit) include(CostStatistics(model, budget).scale.ordinary);
  return {ordinary == kInfinity ? 0 : ordinary, Arithmetic(model, budget).unit};
}

Sum bound_by_extremes(const Model& model) {
  const Networks& networks = *model.networks;
  Budget unlimited(kInfinity, kEndless, [] {});
  auto [bound, size] = least_unary(model, unlimited);
  for (int layer = 0; layer < networks.flow.layers; ++layer) {
    double low = 0, high = 0, sum = 0;
    networks.distance.each_entry(layer, [&](int, int, double entry) {
      low = std::min(low, entry), high = std::max(high, entry);
    });
    networks.flow.each_entry(
        layer, [&](int, int, double entry) { sum += std::min(entry * low, entry * high); });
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
    sum += flow * distance;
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
    size += most_size(networks, layer);
  }
  return Arithmetic(model, budget).exact ? bound : bound + -2 * rounding_share(networks) * size;
}

double gilmore_lawler_work(const Model& model) {
  const auto& [flow, distance] = *model.networks;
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
  double size = least_unary(model, budget).second;
  for (int layer = 0; layer < layers; ++layer) size += most_size(networks, layer);
  // The sums below round once per link of a node and layer.
  const double share = rounding_share(networks) + 0x1p-52 * layers * model.nodes;
  const std::int64_t matched = least_matched(model);

  Builder builder(model.nodes, model.labels, static_cast<std::int64_t>(candidate_count(model)));
  for (int i = 0; i < model.nodes; ++i) {
    for (int layer = 0; layer < layers; ++layer)
      flows[layer] = sorted_entries(networks.flow, layer, i, i + 1,
                                    Mirroring(networks, layer).flows, false, budget);
    each_candidate(model, i, [&](int s, double unary) {
      double cost = networks.node_cost(i, s, unary);
      for (int layer = 0; layer < layers; ++layer) {
        double sum = 0;
        least_products(flows[layer], distances[std::size_t{1} * s * layers + layer],
                       model.nodes - 1, model.labels - 1, matched - 1,
                       [&](double flow, double distance) { sum += flow * distance; });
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
  linear.constant = model.constant + (exact ? 0 : -2 * share * size);
  return linear;
}

}  // namespace ugm::align
