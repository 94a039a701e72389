#include "alignment/arithmetic.hpp"

#include "costs/entries.hpp"
#include "costs/statistics.hpp"

namespace ugm::align {
namespace {

double largest_entry(const Network& network, int layer) {
  double most = 0;
  network.each_entry(layer,
                     [&](int, int, double entry) { most = std::max(most, std::abs(entry)); });
  return most;
}

bool hollow(const Network& network, int layer) {
  for (int i = 0; i < network.size; ++i)
    if (network.loops(i)[layer] != 0) return false;
  return true;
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

}  // namespace

Arithmetic::Arithmetic(const Model& model, Budget& budget) {
  const Networks& networks = *model.networks;
  const Network &flow = networks.flow, &distance = networks.distance;
  const Folding folding = full_folding(model);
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
    const double f = own.value(), d = other.value();
    const bool symmetric = flow.symmetric[layer] && distance.symmetric[layer];
    if (networks.score == Score::kProduct) {
      if (f == 0 || d == 0) continue;
      most += 2 * largest_entry(flow, layer) * largest_entry(distance, layer);
      bit = std::min(bit, binary_unit(f) * binary_unit(d));
      all.include(f * d * (symmetric && hollow(flow, layer) ? 2 : 1));
      continue;
    }
    most += 2 * networks.cost(largest_entry(flow, layer) + largest_entry(distance, layer), 0);
    const double times = symmetric && hollow(flow, layer) && hollow(distance, layer) ? 2 : 1;
    const bool difference = networks.score == Score::kDifference;
    if (difference) all.include(2 * f * d * times);
    for (const auto& [side, step] : {std::pair(&flow, f), std::pair(&distance, d)}) {
      if (step > 0) bit = std::min(bit, networks.cost(binary_unit(step), 0));
      if (!difference || folding.keeps(*side)) all.include(networks.cost(step, 0) * times);
    }
  }
  if (all.lost()) return;
  exact = bit == kInfinity || most * (model.nodes + 1) < bit * 0x1p52;
  unit = exact ? all.value() : bit >= 1;
  if (unit > 0) reference = folding.constant();
}

Lattice lattice_of_networks(const Model& model, Budget& budget) {
  const Networks& networks = *model.networks;
  double ordinary = kInfinity;
  const auto include = [&](double difference) {
    if (difference > 0) ordinary = std::min(ordinary, difference);
  };
  for (int layer = 0; layer < networks.flow.layers; ++layer) {
    const double f = scale_of_entries(networks.flow, layer, 0, budget).ordinary;
    const double d = scale_of_entries(networks.distance, layer, 0, budget).ordinary;
    if (networks.score == Score::kProduct)
      include(f * d);
    else
      include(networks.cost(f, 0)), include(networks.cost(d, 0));
  }
  if (!model.implicit) include(CostStatistics(model, budget).scale.ordinary);
  const Arithmetic arithmetic(model, budget);
  return {{ordinary == kInfinity ? 0 : ordinary, arithmetic.unit}, arithmetic.reference};
}

}  // namespace ugm::align
