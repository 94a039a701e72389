#include "multi/network_costs.hpp"

#include "core/lists.hpp"
#include "model/marginals.hpp"
#include "multi/tuning.hpp"

namespace ugm::multi {

std::vector<std::pair<Assignment, double>> best_assignments(const Model& model,
                                                            const Labeling& labeling,
                                                            Budget& budget) {
  const Marginals marginals(*model.networks, labeling, budget);
  std::vector<std::pair<Assignment, double>> found;
  std::vector<double> links;
  std::vector<std::pair<double, int>> costs;
  for (int i = 0; i < model.nodes; ++i) {
    budget.spend(10 * Work{model.labels});
    marginals.of_node(i, links);
    costs.clear();
    each_candidate(model, i, [&](int s, double unary) {
      costs.emplace_back(model.networks->node_cost(i, s, unary) + links[s], s);
    });
    const std::size_t count = std::min(costs.size(), tuning::multi::kNetworkOffers + 1);
    std::partial_sort(costs.begin(), costs.begin() + count, costs.end());
    for (std::size_t k = 0; k < count; ++k)
      found.push_back({{i, costs[k].second}, costs[k].first - costs[count - 1].first});
  }
  return found;
}

void add_network_terms(const Networks& networks, const std::vector<Assignment>& assignments,
                       const std::vector<Candidate>& candidates, Builder& builder, Budget& budget) {
  const Network &flow = networks.flow, &distance = networks.distance;
  // Calls visit(link, one, other) for the assignments at the two ends of each link.
  const auto each_linked = [&](const Network& network, int Assignment::* end, auto visit) {
    const Lists<std::size_t> at(network.size, [&](auto add) {
      for (std::size_t k = 0; k < assignments.size(); ++k) add(assignments[k].*end, k);
    });
    for (int i = 0; i < network.size; ++i)
      for (std::size_t link = network.first[i]; link < network.first[i + 1]; ++link) {
        const int j = network.neighbour[link];
        if (j < i) continue;
        budget.spend(10 + 50 * Work{at[i].size()} * at[j].size());
        for (std::size_t one : at[i])
          for (std::size_t other : at[j]) visit(link, one, other);
      }
  };
  each_linked(flow, &Assignment::node, [&](std::size_t link, std::size_t one, std::size_t other) {
    const double* distances = distance.find(assignments[one].label, assignments[other].label);
    builder.add(candidates[one], candidates[other],
                networks.pair_cost(flow.weights(link), distances));
  });
  if (!networks.has_lone_costs(distance)) return;
  each_linked(
      distance, &Assignment::label, [&](std::size_t link, std::size_t one, std::size_t other) {
        if (!flow.find(assignments[one].node, assignments[other].node))
          builder.add(candidates[one], candidates[other], networks.lone_cost(distance, link));
      });
}

}  // namespace ugm::multi
