#include "alignment/matrices.hpp"

#include "core/buffer.hpp"

namespace ugm::align {

double typical_size(const Sparse<double>& matrix) {
  const auto count = static_cast<double>(matrix.value.size());
  if (count == 0) return 1;
  double sum = 0, sizes = 0;
  matrix.each_value([&](double entry) { sum += entry, sizes += std::abs(entry); });
  if (!matrix.dense()) return sizes / count;
  const double mean = sum / matrix.places();
  double spread = (matrix.places() - count) * std::abs(mean);
  matrix.each_value([&](double entry) { spread += std::abs(entry - mean); });
  return spread > 0x1p-40 * sizes ? 2 * spread / matrix.places() : sizes / count;
}

double flattened(double entry, double size) {
  return std::copysign(std::sqrt(std::abs(entry) / size) * size, entry);
}

bool varied(const std::vector<double>& entries) {
  return std::adjacent_find(entries.begin(), entries.end(), std::not_equal_to<>()) != entries.end();
}

Sparse<double> mixed(const Network& network, int layer, double own, double mirror, int size,
                     Budget& budget, double below) {
  Sparse<double> out;
  out.column.reserve(network.links()), out.value.reserve(network.links());
  advise_huge(out.column.data(), network.links() * sizeof(int));
  advise_huge(out.value.data(), network.links() * sizeof(double));
  for (int i = 0; i < size; out.end_row(), ++i) {
    if (i >= network.size) continue;
    budget.spend(5 + 6 * network.degree(i));
    for (std::size_t link = network.first[i]; link < network.first[i + 1]; ++link) {
      const double* weights = network.weights(link) + 2 * layer;
      out.add(network.neighbour[link], std::max(below, own * weights[0] + mirror * weights[1]));
    }
  }
  return out;
}

Sparse<double> crowding(const Networks& networks, const Network& network, bool matters, bool flat,
                        int size, Budget& budget) {
  Sparse<double> out;
  for (int i = 0; i < size; out.end_row(), ++i) {
    if (i >= network.size || !matters || !networks.has_lone_costs(network)) continue;
    budget.spend(5 + 8 * network.degree(i));
    for (std::size_t link = network.first[i]; link < network.first[i + 1]; ++link)
      out.add(network.neighbour[link], networks.lone_cost(network, link));
  }
  if (flat && networks.score == Score::kDifference && !out.value.empty()) {
    double roots = 0;
    for (double& entry : out.value) roots += entry = std::sqrt(entry);
    for (double& entry : out.value) entry *= roots / static_cast<double>(out.value.size());
  }
  return out;
}

double heaviest_row(const Sparse<double>& matrix) {
  double heaviest = 0;
  for (int i = 0; i < matrix.size(); ++i) {
    double sum = 0;
    Pace::spend(2 * Work{matrix.degree(i)});
    matrix.each(i, [&](int, double entry) { sum += std::abs(entry); });
    heaviest = std::max(heaviest, sum);
  }
  return heaviest;
}

double largest(const std::vector<double>& costs) {
  double most = 0;
  for (double cost : costs) most = std::max(most, cost == kInfinity ? 0 : std::abs(cost));
  return most;
}

std::vector<double> diagonal(const Network& network, int layer, double sign) {
  std::vector<double> loops(network.size);
  for (int i = 0; i < network.size; ++i) loops[i] = sign * network.loops(i)[layer];
  return loops;
}

}  // namespace ugm::align
