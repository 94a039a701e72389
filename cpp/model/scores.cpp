#include "model/scores.hpp"

namespace ugm {

Networks::Networks(Network flows, Network distances, Score score)
    : flow(std::move(flows)),
      distance(std::move(distances)),
      score(score),
      zeros_(2 * flow.layers) {
  if (score == Score::kProduct) return;
  for (int layer = 0; layer < flow.layers; ++layer)
    for (const Network* side : {&flow, &distance})
      side->each_entry(layer, [&](int, int, double entry) {
        lone_totals_[side != &flow] += side == &flow ? cost(entry, 0) : cost(0, entry);
        lone_size_ += 2.001 * cost(std::abs(entry), 0);
      });
}

Folding::Folding(const Networks& networks, bool flows, bool distances)
    : networks_(networks),
      flows_(flows && networks.has_lone_costs(networks.flow)),
      distances_(distances && networks.has_lone_costs(networks.distance)) {}

double Folding::cost(double f, double d) const {
  return networks_.meeting(f, d) + (flows_ ? 0 : networks_.cost(f, 0)) +
         (distances_ ? 0 : networks_.cost(0, d));
}

double Folding::node_cost(int i, int s, double unary) const {
  if (!any()) return networks_.node_cost(i, s, unary);
  double sum = 0;
  for (int k = 0; k < networks_.flow.layers; ++k)
    sum += cost(networks_.flow.loops(i)[k], networks_.distance.loops(s)[k]);
  return sum_rounded_down(unary, sum);
}

double Folding::pair_cost(const double* flows, const double* distances) const {
  if (!any()) return networks_.pair_cost(flows, distances);
  double sum = 0;
  for (int k = 0; k < 2 * networks_.flow.layers; ++k)
    sum += cost(flows ? flows[k] : 0, distances ? distances[k] : 0);
  return sum;
}

Sum Folding::constant() const {
  return (flows_ ? networks_.lone_total(networks_.flow) : 0) +
         (distances_ ? networks_.lone_total(networks_.distance) : 0);
}

double Folding::error() const {
  if (!any()) return 0;
  const double size = networks_.lone_size();
  const bool exact = size < 0x1p52 && networks_.flow.has_integer_entries() &&
                     networks_.distance.has_integer_entries();
  return exact ? 0 : 3 * networks_.rounding_share() * size;
}

}  // namespace ugm
