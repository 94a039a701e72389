#include "model/marginals.hpp"

#include "model/transform.hpp"

namespace ugm {

Marginals::Marginals(const Networks& networks, const Labeling& labeling, Budget& budget)
    : networks_(networks),
      budget_(budget),
      nodes_{networks.flow, labeling, {}},
      labels_{networks.distance, inverted(labeling, networks.distance.size), {}} {
  for (Side* side : {&nodes_, &labels_}) {
    const Network& network = side->network;
    if (networks.has_lone_costs(network)) side->load.resize(network.size);
    for (int i = 0; i < static_cast<int>(side->load.size()); ++i) {
      budget.spend(5 * Work{network.degree(i)} * network.layers);
      for (std::size_t link = network.first[i]; link < network.first[i + 1]; ++link)
        if (side->partner[network.neighbour[link]] != kUnmatched)
          side->load[i] += networks.lone_cost(network, link);
    }
  }
}

void Marginals::fill(const Side& near, const Side& far, int from, std::vector<double>& cost) const {
  const Network &own = near.network, &other = far.network;
  cost.assign(other.size, near.load.empty() ? 0 : near.load[from]);
  for (std::size_t link = own.first[from]; link < own.first[from + 1]; ++link) {
    const int end = near.partner[own.neighbour[link]];
    if (end == kUnmatched) continue;
    if (!near.load.empty()) cost[end] -= networks_.lone_cost(own, link);
    const double* here = own.weights(link);
    for (std::size_t back = other.first[end]; back < other.first[end + 1]; ++back) {
      const double* there = other.weights(back);
      double sum = 0;
      for (int k = 0; k < 2 * own.layers; k += 2)
        sum += networks_.meeting(here[k], there[k + 1]) + networks_.meeting(here[k + 1], there[k]);
      cost[other.neighbour[back]] += sum;
    }
    budget_.spend(10 + 2 * Work{other.degree(end)} * own.layers);
  }
  if (far.load.empty()) return;
  for (int place = 0; place < other.size; ++place) cost[place] += far.load[place];
  if (const int left = near.partner[from]; left != kUnmatched)
    for (std::size_t link = other.first[left]; link < other.first[left + 1]; ++link)
      cost[other.neighbour[link]] -= networks_.lone_cost(other, link);
}

}  // namespace ugm
