#include "solve/edit_alignment.hpp"

#include "model/networks.hpp"

namespace ugm {
namespace {

constexpr std::size_t kKindLayers = 6;  // further kinds of edge share them
constexpr double kMostNodePairs = 3e7, kMostNodePairsPerTerm = 50;

struct Layer {
  void add(int from, int to, double entry) {
    if (entry != 0) value.push_back(entry), row.push_back(from), column.push_back(to);
  }
  Entries entries() const {
    return {"edges", value.data(), row.data(), column.data(),
            static_cast<std::int64_t>(value.size())};
  }

  std::vector<double> value;
  std::vector<std::int64_t> row, column;
};

// The first layer has what an edge saves on any other. Each further one marks some kinds of the
// second graph's edges, and has the most that an edge saves on those beyond that.
std::pair<std::vector<Layer>, std::vector<Layer>> edge_layers(const EditProblem& problem,
                                                              Budget& budget) {
  const Graph &one = problem.graph1(), &two = problem.graph2();
  const std::size_t count = 1 + std::min(kKindLayers, two.edge_tallies.size());
  const auto rank = [](const Graph& graph, int kind) {
    const auto& tallies = graph.edge_tallies;
    const auto before = [&](const Graph::Tally& tally) { return tally.kind < kind; };
    return static_cast<std::size_t>(std::partition_point(tallies.begin(), tallies.end(), before) -
                                    tallies.begin());
  };
  std::vector<std::vector<double>> changes;  // [kind of the first graph, layer]
  for (const Graph::Tally& own : one.edge_tallies) {
    budget.spend(30 * static_cast<Work>(two.edge_tallies.size()));
    std::vector<double>& change = changes.emplace_back(count);
    change[0] = -kInfinity;
    for (std::size_t k = 0; k < two.edge_tallies.size(); ++k) {
      const double cost = problem.edge_cost(own.kind, two.edge_tallies[k].kind);
      change[0] = std::max(change[0], cost);
      change[1 + k % kKindLayers] = std::min(change[1 + k % kKindLayers], cost);
    }
    for (std::size_t layer = 1; layer < count; ++layer) change[layer] -= change[0];
  }
  // An undirected edge is listed both ways round, each with half of its saving.
  std::vector<Layer> flows(count), distances(count);
  for (const auto& [from, to, kind] : one.edges)
    for (std::size_t layer = 0; layer < count; ++layer) {
      const bool both = !one.directed && from != to;
      const double change = changes[rank(one, kind)][layer] / (both ? 2 : 1);
      flows[layer].add(from, to, change);
      if (both) flows[layer].add(to, from, change);
    }
  for (const auto& [from, to, kind] : two.edges)
    for (std::size_t layer : {std::size_t{0}, 1 + rank(two, kind) % kKindLayers}) {
      distances[layer].add(from, to, 1);
      if (!two.directed && from != to) distances[layer].add(to, from, 1);
    }
  return {std::move(flows), std::move(distances)};
}

}  // namespace

Model networks_for_edits(const EditProblem& problem, const Options& options, Budget& budget) {
  const auto [own, other] = edge_layers(problem, budget);
  std::vector<Entries> flows, distances;
  for (std::size_t layer = 0; layer < own.size(); ++layer)
    if (!own[layer].value.empty() || (flows.empty() && layer + 1 == own.size()))
      flows.push_back(own[layer].entries()), distances.push_back(other[layer].entries());

  // Where every substitution of a node saves something, the whole smaller graph is matched.
  const Graph &one = problem.graph1(), &two = problem.graph2();
  const int n = one.size(), m = two.size();
  double low = kInfinity, high = -kInfinity;
  for (const Graph::Tally& a : one.node_tallies) {
    budget.spend(30 * static_cast<Work>(two.node_tallies.size()));
    for (const Graph::Tally& b : two.node_tallies) {
      const double cost = problem.kind_cost(a.kind, b.kind);
      low = std::min(low, cost), high = std::max(high, cost);
    }
  }
  const auto deletes = [](const auto& pairs) {
    return std::any_of(pairs.begin(), pairs.end(),
                       [](auto pair) { return pair.second == kUnmatched; });
  };
  const bool may_delete = high > 0 || deletes(options.fixed) || deletes(options.forbidden);
  const auto unmatched = [&](double cost) {
    return may_delete ? std::optional(std::vector<double>(n, cost)) : std::nullopt;
  };
  if (low == high ||
      1.0 * n * m > std::min(kMostNodePairs, kMostNodePairsPerTerm * problem.terms()))
    return networks_model(n, m, flows, distances, Score::kProduct,
                          unmatched(-std::min(low, kMaxCost)));
  Builder unary(n, m, std::int64_t{n} * m);
  for (int i = 0; i < n; ++i) {
    budget.spend(15 * Work{m});
    for (int s = 0; s < m; ++s)
      unary.add_candidate(i, s, problem.kind_cost(one.kind[i], two.kind[s]));
  }
  unary.close_candidates(unmatched(0));
  return networks_model(unary, flows, distances);
}

}  // namespace ugm
