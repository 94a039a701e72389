#include "collection/count_filter.hpp"
#include "collection/queries.hpp"
#include "collection/sweep.hpp"
#include "core/tuning.hpp"
#include "subgraph/embedder.hpp"

namespace ugm {
namespace {

constexpr std::size_t kTakenAtOnce = 16;  // graphs, so that threads seldom meet

enum class Finding : char { kOpen, kAbsent, kPresent };

subgraph::Alike free_substitutions(const EditCosts& costs) {
  subgraph::Alike alike{
      static_cast<int>(costs.remove.size()), static_cast<int>(costs.insert.size()), {}};
  alike.cells.reserve(costs.substitute.size());
  for (double cost : costs.substitute) alike.cells.push_back(cost == 0);
  return alike;
}

}  // namespace

Hits graphs_containing(const Graph& pattern, const SortedGraphs& graphs,
                       const CollectionCosts& costs, bool induced, const Options& options) {
  Sweep sweep(options);
  const subgraph::Alike nodes = free_substitutions(costs.nodes);
  const subgraph::Alike edges = free_substitutions(costs.edges);
  const Work allowed = options.time_limit ? kEndless : tuning::kDefaultWork;
  const GraphStore& store = graphs.store;
  GraphStore own;
  own.add(GraphView(pattern));
  std::vector<Finding> findings(store.size(), Finding::kOpen);
  sweep.run((store.size() + kTakenAtOnce - 1) / kTakenAtOnce, [&](Sweep::Worker& worker) {
    CountFilter counts(costs.relaxed, own, 0);
    subgraph::Embedder embedder(pattern, nodes, edges, induced);
    const auto test = [&](std::size_t k) {
      worker.budget.spend(30);
      if (counts.bound(store, k, 0) > 0) return Finding::kAbsent;
      worker.budget.spend(100 * Work{store[k].edges} + 5'000);
      Budget budget(kInfinity, allowed, [&] { worker.budget.check(); });
      try {
        return embedder.occurs_in(store[k].copy(), budget) ? Finding::kPresent : Finding::kAbsent;
      } catch (const Halt& halt) {
        if (halt.status != Status::kIterationLimit) throw;
        return Finding::kOpen;
      }
    };
    for (std::size_t part; worker.take(part);)
      for (std::size_t k = part * kTakenAtOnce;
           k < std::min(store.size(), (part + 1) * kTakenAtOnce); ++k)
        findings[graphs.position[k]] = test(k);
  });
  Hits hits;
  for (std::size_t k = 0; k < findings.size(); ++k)
    if (findings[k] != Finding::kAbsent)
      (findings[k] == Finding::kOpen ? hits.undecided : hits.indices)
          .push_back(static_cast<int>(k));
  hits.distances.resize(hits.indices.size());
  if (!hits.undecided.empty())
    hits.status = sweep.status() == Status::kOptimal ? Status::kIterationLimit : sweep.status();
  return hits;
}

}  // namespace ugm
