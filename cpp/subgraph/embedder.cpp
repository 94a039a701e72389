#include "subgraph/embedder.hpp"

#include "subgraph/domains.hpp"
#include "subgraph/filters.hpp"
#include "subgraph/tuning.hpp"

namespace ugm::subgraph {
namespace {

// Without a target at hand, a kind that is rare in the pattern is taken to be rare there too.
std::vector<int> likely_candidates(const Graph& pattern, const Alike& nodes) {
  std::vector<int> of_kind(nodes.rows), candidates;
  for (int kind : pattern.kind) ++of_kind[kind];
  for (int kind : pattern.kind) candidates.push_back(of_kind[kind]);
  return candidates;
}

}  // namespace

Embedder::Embedder(const Graph& pattern, const Alike& nodes, const Alike& edges, bool induced)
    : pair_{Adjacency(pattern), {}, nodes, edges, induced},
      walk_(pair_, walking_order(pair_.one, {}, likely_candidates(pattern, nodes))) {}

bool Embedder::occurs_in(const Graph& target, Budget& budget) {
  constexpr Work kSlice = 100'000;
  const auto search = [&](Descent& descent, Space& space, Work work) {
    bool at_leaf = false;
    while (!at_leaf && descent.busy() && work > 0) {
      at_leaf = descent.advance(0, kSlice);
      work -= space.work;
      budget.spend(std::exchange(space.work, 0));
    }
    return at_leaf;
  };
  if (pair_.one.size() > target.size() || pair_.one->links.size() > target.links.size())
    return false;
  pair_.two.bind(target);
  descent_.start({}, pair_.one.size(), target.size());
  if (search(descent_, walk_, kSlice)) return true;
  if (!descent_.busy() || !has_room(pair_)) return false;
  const bool huge = filters_bytes(pair_) > tuning::subgraph::kMostFilterBytes;
  if (search(descent_, walk_, huge ? kEndless : static_cast<Work>(filters_work(pair_))))
    return true;
  if (!descent_.busy()) return false;

  std::optional<Mirrors> mirrors;
  if (mirrors_work(pair_) < kEndless) mirrors.emplace(pair_, no_rules_, budget);
  const std::unique_ptr<Space> space = domains(pair_, budget).make();
  Descent descent(*space, no_rules_);
  descent.mirrors = mirrors ? &*mirrors : nullptr;
  descent.start({}, pair_.one.size(), target.size());
  return search(descent, *space, kEndless);
}

}  // namespace ugm::subgraph
