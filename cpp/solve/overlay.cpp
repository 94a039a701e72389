#include "solve/overlay.hpp"

#include "core/poller.hpp"
#include "model/networks.hpp"
#include "model/transform.hpp"
#include "solve/solve.hpp"
#include "subgraph/instance.hpp"

namespace ugm {
namespace {

constexpr int kMostOverlayLayers = 4;  // of edges; further classes share them
constexpr int kEmbeddingParts = 3;     // the embedding gets one in so many of the work and the time

// Of the first graph in the second, or the other way round if `turned`.
Model embedding_model(const subgraph::Pair& pair, bool turned) {
  return subgraph::subgraph_model(
      turned
          ? subgraph::Question{*pair.two, *pair.one, pair.nodes.transposed(),
                               pair.edges.transposed(), true, pair.induced}
          : subgraph::Question{*pair.one, *pair.two, pair.nodes, pair.edges, true, pair.induced});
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
  Budget budget(given.time_limit.value_or(kInfinity), work, [&] { poller.poll(budget.elapsed()); });
  Ledger ledger(budget);
  Result laid;
  laid.labels.assign(pair.one.size(), kUnmatched);
  const auto solve_part = [&](const Model& model, bool turned, double cutoff, int parts) {
    Options options;
    options.seed = given.seed;
    options.kernels = given.kernels;
    options.threads = given.threads;
    options.interrupted = given.interrupted;
    options.cutoff = cutoff;
    options.time_limit = budget.seconds_left() / parts;
    if (given.max_iterations)
      options.max_iterations = (*given.max_iterations - laid.iterations) / parts;
    const Subproblem rules = transposed(subproblem_of(given));  // without the unmatched nodes
    impose(turned ? rules : transposed(rules), options);
    Monitor monitor(model, options);
    monitor.budget.set_limits(*options.time_limit, budget.work_left() / parts);
    const Result result = solve_with(model, options, monitor);
    laid.iterations += result.iterations;
    budget.owe(result.stats.work);
    ledger.include(result.stats);
    const bool found = result.energy < kInfinity;
    if (found) laid.labels = turned ? inverted(result.labels, pair.one.size()) : result.labels;
    if (result.status == Status::kStopped) poller.stop();
    return found;
  };
  try {
    const bool turned = std::pair(pair.one.size(), pair.one->edges.size()) >
                        std::pair(pair.two.size(), pair.two->edges.size());
    if (!solve_part(embedding_model(pair, turned), turned, 0, kEmbeddingParts)) {
      budget.check();
      solve_part(overlay_model(pair, budget), false, kInfinity, 1);
    }
  } catch (const Halt& halt) {
    laid.status = halt.status;
  } catch (const Infeasible&) {  // the search proper says so, if that holds for it too
  }
  for (const auto& [node, label] : given.fixed) laid.labels[node] = label;
  laid.stats = ledger.close();
  return laid;
}

}  // namespace ugm
