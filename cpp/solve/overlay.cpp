#include "solve/overlay.hpp"

#include "core/poller.hpp"
#include "model/networks.hpp"
#include "model/transform.hpp"
#include "solve/solve.hpp"
#include "subgraph/embedder.hpp"

namespace ugm {
namespace {

constexpr int kMostOverlayLayers = 4;  // of edges; further classes share them
constexpr Work kEmbeddingShare = 20;   // the embedding gets one part in so many

// Of the smaller graph in the larger.
std::optional<Labeling> some_embedding(const subgraph::Pair& pair, Budget& budget) {
  Labeling found;
  if (std::pair(pair.one.size(), pair.one->edges.size()) <=
      std::pair(pair.two.size(), pair.two->edges.size())) {
    subgraph::Embedder embedder(*pair.one, pair.nodes, pair.edges, pair.induced);
    if (embedder.occurs_in(*pair.two, budget, &found)) return found;
  } else {
    const subgraph::Alike nodes = pair.nodes.transposed(), edges = pair.edges.transposed();
    subgraph::Embedder embedder(*pair.two, nodes, edges, pair.induced);
    if (embedder.occurs_in(*pair.one, budget, &found)) return inverted(found, pair.one.size());
  }
  return std::nullopt;
}

// Each edge that lies on one of its class earns 1.
Model overlay_model(const subgraph::Pair& pair, Budget& budget) {
  struct Layer {
    std::vector<double> value;
    std::vector<std::int64_t> row, column;
  };
  const subgraph::KindClasses classes(pair.edges);
  const int count = std::clamp(classes.count, 1, kMostOverlayLayers);
  std::vector<Layer> layers[2];
  std::vector<Entries> entries[2];
  for (int side : {0, 1}) {
    layers[side].resize(count);
    const auto add = [&](int from, int to, int kind) {
      if (classes.of[side][kind] == subgraph::KindClasses::kNone) return;
      Layer& layer = layers[side][classes.of[side][kind] % count];
      layer.value.push_back(side == 0 ? -1 : 1);
      layer.row.push_back(from);
      layer.column.push_back(to);
    };
    for (const auto& [from, to, kind] : pair.side(side)->edges) {
      add(from, to, kind);
      if (side == 1 && !pair.two->directed && from != to) add(to, from, kind);
    }
    for (const Layer& layer : layers[side])
      entries[side].push_back({"edges", layer.value.data(), layer.row.data(), layer.column.data(),
                               static_cast<std::int64_t>(layer.value.size())});
  }
  const int n = pair.one.size(), m = pair.two.size();
  if (std::count(pair.nodes.cells.begin(), pair.nodes.cells.end(), false) == 0)
    return networks_model(n, m, entries[0], entries[1]);
  Builder unary(n, m, 0);
  for (int v = 0; v < n; ++v) {
    for (int w = 0; w < m; ++w)
      if (pair.nodes(pair.one->kind[v], pair.two->kind[w])) unary.add_candidate(v, w, 0);
    budget.spend(5 * m);
  }
  unary.close_candidates(std::vector<double>(n));
  return networks_model(unary, entries[0], entries[1]);
}

}  // namespace

Result overlay(const subgraph::Pair& pair, const Options& given, Work work) {
  Poller poller(given.interrupted);
  const double seconds = given.time_limit.value_or(kInfinity);
  Budget budget(seconds, work / kEmbeddingShare, [&] { poller.poll(budget.elapsed()); });
  Result result;
  result.labels.assign(pair.one.size(), kUnmatched);
  std::optional<Labeling> embedding;
  try {
    if (given.fixed.empty() && given.forbidden.empty()) embedding = some_embedding(pair, budget);
  } catch (const Halt&) {
  }
  const double embedding_seconds = budget.elapsed();
  try {
    if (embedding) {
      result.labels = std::move(*embedding);
    } else {
      budget.set_limits(seconds, work);
      budget.check();
      const Model model = overlay_model(pair, budget);
      Options options;
      options.seed = given.seed;
      options.kernels = given.kernels;
      options.threads = given.threads;
      options.interrupted = given.interrupted;
      options.max_iterations = given.max_iterations;
      for (const auto& [node, label] : given.fixed)
        if (label != kUnmatched) options.fixed.emplace_back(node, label);
      for (const auto& [node, label] : given.forbidden)
        if (label != kUnmatched) options.forbidden.emplace_back(node, label);
      Monitor monitor(model, options);
      monitor.budget.set_limits(budget.seconds_left(), budget.work_left());
      result = solve_with(model, options, monitor);
    }
  } catch (const Halt&) {
  } catch (const Infeasible&) {  // the search proper says so, if that holds for it too
  }
  result.stats.work += budget.spent();
  result.stats.engines.emplace(result.stats.engines.begin(), "subgraph search", embedding_seconds);
  return result;
}

}  // namespace ugm
