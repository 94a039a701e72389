// Searching a collection: no filter may exceed a distance that enumeration gives, and the hits must
// be the nearest.
#include "collection/count_filter.hpp"
#include "collection/queries.hpp"
#include "core/random.hpp"
#include "tests/expect.hpp"

namespace ugm {
namespace {

constexpr int kKinds = 3;

Graph random_graph(Random& random, bool directed) {
  std::vector<int> kinds(random.below(6)), edge_kinds;
  std::vector<std::pair<int, int>> ends;
  const int size = static_cast<int>(kinds.size()), used = 1 + random.below(kKinds);
  for (int i = 0; i < size; ++i) {
    kinds[i] = random.below(used);
    for (int j = directed ? 0 : i; j < size; ++j)
      if (random.below(i == j ? 8 : 3) == 0) {
        ends.emplace_back(i, j);
        edge_kinds.push_back(random.below(used));
      }
  }
  return Graph(kinds, ends, edge_kinds, directed);
}

// Either by a match and three numbers, or different for each kind.
EditCosts random_costs(Random& random) {
  constexpr double kValues[] = {1, 1, 2, 0.5, 3, 0, 0.3, kInfinity, 900, -1};
  const int choices = 2 + random.below(9);
  const auto draw = [&] { return kValues[random.below(choices)]; };
  std::vector<double> remove(kKinds, draw()), insert(kKinds, draw());
  std::vector<double> substitute(kKinds * kKinds, draw());
  for (int kind = 0; kind < kKinds; ++kind) substitute[kind * kKinds + kind] = 0;
  for (auto* list : {&remove, &insert, &substitute})
    if (random.below(4) == 0) std::generate(list->begin(), list->end(), draw);
  return EditCosts(remove, insert, substitute);
}

double enumerated(const EditProblem& problem, Labeling& labels, int node) {
  if (node == problem.nodes()) return allowed_cost(problem, labels);
  double least = kInfinity;
  for (int label = kUnmatched; label < problem.labels(); ++label)
    if (label == kUnmatched || std::count(labels.begin(), labels.begin() + node, label) == 0) {
      labels[node] = label;
      least = std::min(least, enumerated(problem, labels, node + 1));
    }
  return least;
}

void check(int seed) {
  Random random(seed);
  const EditCosts nodes = random_costs(random), edges = random_costs(random);
  const CollectionCosts costs(nodes, edges);
  const RelaxedCosts& relaxed = costs.relaxed;
  std::vector<Graph> graphs;
  for (int k = 0; k < 6; ++k) graphs.push_back(random_graph(random, seed % 2));
  std::vector<GraphView> views(graphs.begin(), graphs.end());
  GraphStore store;
  for (const GraphView& view : views) store.add(view);

  Budget budget(kInfinity, kEndless, [] {});
  BranchSearch search(relaxed);
  std::vector<double> distances;
  for (std::size_t k = 0; k < graphs.size(); ++k) {
    Labeling labels(graphs[0].size());
    const double distance = enumerated({graphs[0], graphs[k], nodes, edges}, labels, 0);
    if (distance < kInfinity) distances.push_back(distance);
    const std::int64_t counted = CountFilter(relaxed, store, 0).bound(store, k, kEndless);
    expect(relaxed.distance(counted) <= distance, "the counts bound the distance", seed);
    for (double cutoff : {distance, distance / 2, kInfinity}) {
      const auto answer =
          search.run(views[0], views[k], counted, relaxed.units(cutoff), kEndless, budget);
      expect(relaxed.distance(answer.bound) <= distance, "the branches bound the distance", seed);
    }
  }
  std::sort(distances.begin(), distances.end());
  distances.resize(std::min<std::size_t>(distances.size(), 3));
  Options options;
  options.threads = 1 + seed % 2;
  const Hits hits = nearest_graphs(graphs[0], SortedGraphs(views), costs, 3, options);
  expect(hits.status == Status::kOptimal && hits.distances.size() == distances.size(),
         "the number of hits", seed);
  for (std::size_t k = 0; k < distances.size(); ++k)
    expect(std::abs(hits.distances[k] - distances[k]) < 1e-9, "the nearest", seed);
}

}  // namespace
}  // namespace ugm

int main() {
  for (int seed = 0; seed < ugm::seeds(400); ++seed) ugm::check(seed);
}
