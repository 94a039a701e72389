#include "subgraph/instance.hpp"

#include "core/union_find.hpp"
#include "model/subproblem.hpp"
#include "subgraph/bridges.hpp"
#include "subgraph/rings.hpp"

namespace ugm::subgraph {
namespace {

std::vector<int> all_nodes(int count) {
  std::vector<int> nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

UnionFind parts_of(const Graph& graph, const std::vector<char>& links) {
  UnionFind parts(graph.size());
  for (std::size_t k = 0; k < links.size(); ++k)
    if (links[k]) parts.join(graph.links[k].from, graph.links[k].to);
  return parts;
}

}  // namespace

Instance::Instance(Question question)
    : question_(std::move(question)),
      with_rings_(question_.complete_rings ? std::optional(with_ring_kinds(question_))
                                           : std::nullopt),
      pair_((with_rings_ ? *with_rings_ : question_).pair()) {}

int Instance::total() const {
  if (question_.embedding) return 1;
  return question_.induced ? question_.one.size() : static_cast<int>(question_.one.edges.size());
}

bool Instance::nodes_fit(int v, int w) const {
  return question_.embedding || question_.induced
             ? pair_.node_fits(v, w)
             : pair_.nodes(pair_.one->kind[v], pair_.two->kind[w]);
}

bool Instance::keeps_loop(int v, const Labeling& labeling) const {
  return labeling[v] != kUnmatched &&
         pair_.shared(pair_.one->loop[v], pair_.two->loop[labeling[v]]);
}

std::vector<char> Instance::shared_links(const Labeling& labeling) const {
  std::vector<char> shared(pair_.one->links.size());
  for (const Link& link : pair_.one->links)
    if (labeling[link.from] != kUnmatched && labeling[link.to] != kUnmatched)
      if (const Link* image = pair_.two.find(labeling[link.from], labeling[link.to]))
        shared[pair_.one.index(link)] = static_cast<char>(pair_.shared(link, *image));
  return shared;
}

std::vector<const Link*> Instance::broken_rings(const std::vector<char>& links) const {
  std::vector<const Link*> broken;
  if (question_.complete_rings)
    Bridges().find(
        pair_.one, all_nodes(pair_.one.size()),
        [&](const Link& link) { return links[pair_.one.index(link)] && on_ring(link); },
        [&](const Link& link) { broken.push_back(&link); });
  return broken;
}

std::vector<char> Instance::kept_links(const Labeling& labeling) const {
  std::vector<char> kept = shared_links(labeling);
  for (const Link* link : broken_rings(kept))
    kept[pair_.one.index(*link)] = kept[pair_.one.index(*pair_.one.find(link->to, link->from))] = 0;
  return kept;
}

std::vector<int> Instance::kept_edges(const Labeling& labeling) const {
  const std::vector<char> links = kept_links(labeling);
  std::vector<int> kept;
  int position = 0;
  for (const auto& [from, to, kind] : pair_.one->edges) {
    if (from == to ? keeps_loop(from, labeling)
                   : links[pair_.one.index(*pair_.one.find(from, to))] &&
                         pair_.shared(kind, pair_.two->edge_kind(labeling[from], labeling[to])))
      kept.push_back(position);
    ++position;
  }
  return kept;
}

// For each node, with how many other matched ones it is linked in a way that does not fit.
std::vector<int> Instance::conflicts(const Labeling& labeling) const {
  std::vector<int> count(labeling.size()), node_of(pair_.two.size(), kUnmatched);
  for (int v = 0; v < pair_.one.size(); ++v)
    if (labeling[v] != kUnmatched) node_of[labeling[v]] = v;
  for (int v = 0; v < pair_.one.size(); ++v) {
    if (labeling[v] == kUnmatched) continue;
    for (const Link& link : pair_.one[v]) {
      if (labeling[link.to] == kUnmatched) continue;
      const Link* image = pair_.two.find(labeling[v], labeling[link.to]);
      count[v] += !image || !pair_.link_fits(link, *image);
    }
    if (!question_.induced) continue;
    for (const Link& link : pair_.two[labeling[v]])
      count[v] += node_of[link.to] != kUnmatched && !pair_.one.find(v, node_of[link.to]);
  }
  return count;
}

int Instance::value(const Labeling& labeling) const {
  std::vector<char> used(pair_.two.size());
  int matched = 0, loops = 0;
  for (int v = 0; v < pair_.one.size(); ++v) {
    if (labeling[v] == kUnmatched) continue;
    if (std::exchange(used[labeling[v]], true) || !nodes_fit(v, labeling[v])) return kInvalid;
    ++matched;
    loops += keeps_loop(v, labeling);
  }
  if (question_.embedding || question_.induced) {
    for (int count : conflicts(labeling))
      if (count > 0) return kInvalid;
    if (question_.embedding) return matched == pair_.one.size() ? 1 : kInvalid;
    if (question_.complete_rings && !broken_rings(shared_links(labeling)).empty()) return kInvalid;
    if (!question_.connected) return matched;
  }
  const std::vector<char> kept = kept_links(labeling);
  if (question_.connected) {
    UnionFind parts = parts_of(*pair_.one, kept);
    int count = 0;
    for (int v = 0; v < pair_.one.size(); ++v)
      count += labeling[v] != kUnmatched && parts.find(v) == v;
    if (count > 1) return kInvalid;
  }
  return question_.induced ? matched : loops + std::accumulate(kept.begin(), kept.end(), 0) / 2;
}

Work Instance::value_work() const {
  return 300 + 10 * Work{pair_.one.size()} + pair_.two.size() / 2 +
         20 * static_cast<Work>(pair_.one->links.size());
}

double Instance::energy(const Labeling& labeling) const {
  const int own = value(labeling);
  return own == kInvalid ? kInfinity : total() - own;
}

void Instance::describe(const std::function<void(double)>& tell) const {
  const Question& asked = question_;
  for (bool flag :
       {asked.embedding, asked.induced, asked.connected, asked.complete_rings, asked.one.directed})
    tell(flag);
  for (const Graph* graph : {&asked.one, &asked.two}) {
    for (int kind : graph->kind) tell(kind);
    tell(static_cast<double>(graph->edges.size()));
    for (const auto& [from, to, kind] : graph->edges) tell(from), tell(to), tell(kind);
  }
  for (const Alike* alike : {&asked.nodes, &asked.edges})
    for (char cell : alike->cells) tell(cell);
}

Labeling Instance::trimmed(Labeling labeling, const std::vector<Assignment>& pinned) const {
  std::vector<char> stays(labeling.size());
  for (Assignment assignment : pinned) stays[assignment.node] = true;
  const auto drop = [&](int v) { return !stays[v] && (labeling[v] = kUnmatched, true); };
  const int size = pair_.one.size();
  for (int v = 0; v < size; ++v)
    if (labeling[v] != kUnmatched && !nodes_fit(v, labeling[v])) drop(v);
  // Each turn drops those of the nodes with the most conflicts that have none with each other.
  for (bool dropped = question_.induced; std::exchange(dropped, false);) {
    const std::vector<int> count = conflicts(labeling);
    int most = 1;
    for (int v = 0; v < size; ++v) most = std::max(most, stays[v] ? 0 : count[v]);
    std::vector<char> waits[2] = {std::vector<char>(size), std::vector<char>(pair_.two.size())};
    for (int v = 0; v < size; ++v) {
      const int w = labeling[v];
      if (count[v] != most || waits[0][v] || waits[1][w] || !drop(v)) continue;
      dropped = true;
      for (const Link& link : pair_.one[v]) waits[0][link.to] = true;
      for (const Link& link : pair_.two[w]) waits[1][link.to] = true;
    }
    if (dropped) continue;
    for (const Link* link : broken_rings(shared_links(labeling)))
      if (labeling[link->from] != kUnmatched && labeling[link->to] != kUnmatched)
        dropped |= drop(link->to) || drop(link->from);
  }
  if (question_.connected) keep_one_part(labeling, pinned);
  return labeling;
}

void Instance::keep_one_part(Labeling& labeling, const std::vector<Assignment>& pinned) const {
  if (labeling.empty()) return;
  const std::vector<char> kept = kept_links(labeling);
  UnionFind parts = parts_of(*pair_.one, kept);
  std::vector<int> worth(labeling.size());
  for (int v = 0; v < pair_.one.size(); ++v) {
    int& own = worth[parts.find(v)];
    own += question_.induced ? labeling[v] != kUnmatched : 2 * keeps_loop(v, labeling);
    if (!question_.induced)
      for (const Link& link : pair_.one[v]) own += kept[pair_.one.index(link)];
  }
  const auto best = pinned.empty() ? std::max_element(worth.begin(), worth.end()) - worth.begin()
                                   : parts.find(pinned[0].node);
  for (int v = 0; v < pair_.one.size(); ++v)
    if (parts.find(v) != best) labeling[v] = kUnmatched;
}

Model subgraph_model(Question question) {
  Model model;
  model.nodes = question.one.size();
  model.labels = question.two.size();
  model.first.assign(model.nodes + 1, 0);
  model.unmatched.assign(model.nodes, 0);
  model.objective = std::make_shared<const Instance>(std::move(question));
  return model;
}

}  // namespace ugm::subgraph
