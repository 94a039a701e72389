#include "subgraph/rings.hpp"

#include <map>
#include <numeric>

#include "subgraph/bridges.hpp"
#include "subgraph/tuning.hpp"

namespace ugm::subgraph {
namespace {

constexpr int kOffRings = -1;

// Numbers the links that lie on a cycle, the same from both ends.
struct RingLinks {
  explicit RingLinks(const Adjacency& graph) : number(graph->links.size()) {
    const auto set = [&](const Link& link, int value) {
      number[graph.index(link)] = number[graph.index(*graph.find(link.to, link.from))] = value;
    };
    std::vector<int> nodes(graph.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    Bridges().find(
        graph, nodes, [](const Link&) { return true; },
        [&](const Link& link) { set(link, kOffRings); });
    for (const Link& link : graph->links)
      if (link.from < link.to && number[graph.index(link)] != kOffRings) set(link, count++);
  }

  std::vector<int> number;
  int count = 0;
};

// Which links lie on cycles that match. Where the search grows long, they are taken to.
class CommonCycles {
 public:
  CommonCycles(const Pair& pair, const RingLinks& one, const RingLinks& two)
      : possible{one.count, two.count, std::vector<char>(one.count * two.count)},
        pair_(pair),
        rings_{one, two},
        used_{std::vector<char>(pair.one.size()), std::vector<char>(pair.two.size())} {
    using namespace tuning::subgraph;
    int left = kCycleSteps;
    for (const Link& link : pair.one->links) {
      if (link.from > link.to || !on_ring(0, link)) continue;
      for (const Link& image : pair.two->links) {
        if (!on_ring(1, image) || cell(link, image) || !nodes_match(link.from, image.from))
          continue;
        start_ = {link.from, image.from};
        left -= steps_ = std::min(left, kCycleStepsPerPair);
        closes(link, image, 1);
        left += steps_;
      }
    }
  }

  Alike possible;

 private:
  bool on_ring(int side, const Link& link) const { return number(side, link) != kOffRings; }
  int number(int side, const Link& link) const {
    return rings_[side].get().number[pair_.side(side).index(link)];
  }
  char& cell(const Link& link, const Link& image) {
    return possible.cells[number(0, link) * possible.columns + number(1, image)];
  }
  bool nodes_match(int v, int w) const {
    return pair_.nodes(pair_.one->kind[v], pair_.two->kind[w]);
  }

  // Whether the path, whose last links these are, can come back to its start in both graphs.
  bool closes(const Link& link, const Link& image, int length) {
    if (!on_ring(0, link) || !on_ring(1, image) || used_[0][link.to] || used_[1][image.to] ||
        !nodes_match(link.to, image.to) || pair_.shared(link, image) == 0)
      return false;
    const bool home1 = link.to == start_.node, home2 = image.to == start_.label;
    bool closed = home1 && home2 && length > 2;
    if (!home1 && !home2) {
      used_[0][link.to] = used_[1][image.to] = true;
      for (const Link& next : pair_.one[link.to])
        for (auto other = pair_.two[image.to].first; !closed && other != pair_.two[image.to].last;)
          closed = steps_ == 0 || (--steps_, closes(next, *other++, length + 1));
      used_[0][link.to] = used_[1][image.to] = false;
    }
    cell(link, image) |= closed;
    return closed;
  }

  const Pair& pair_;
  const std::reference_wrapper<const RingLinks> rings_[2];
  std::vector<char> used_[2];
  Assignment start_{};
  int steps_ = 0;  // that are left for this start
};

// Edges stay of one kind if they are on no cycle, or if `possible` has the same row for them.
struct FinerKinds {
  struct Example {
    int kind, ring_link;
  };

  FinerKinds(const Adjacency& given, const RingLinks& rings, const std::optional<Alike>& possible) {
    std::map<std::tuple<int, bool, std::string_view>, int> numbers;
    std::vector<std::pair<int, int>> ends;
    std::vector<int> kinds;
    for (const auto& [from, to, kind] : given->edges) {
      const int link = from == to ? kOffRings : rings.number[given.index(*given.find(from, to))];
      const bool on_ring = link != kOffRings;
      std::string_view row;
      if (on_ring && possible)
        row = {possible->cells.data() + link * possible->columns, std::size_t(possible->columns)};
      const auto [place, added] = numbers.try_emplace({kind, on_ring, row}, numbers.size());
      if (added) examples.push_back({kind, link});
      ends.emplace_back(from, to);
      kinds.push_back(2 * place->second + on_ring);
    }
    graph.emplace(given->kind, ends, kinds, given->directed);
  }

  std::optional<Graph> graph;
  std::vector<Example> examples;  // by half of the finer kind
};

}  // namespace

Question with_ring_kinds(const Question& question) {
  const Pair pair = question.pair();
  const RingLinks rings1(pair.one), rings2(pair.two);
  // A connected subgraph soon fails at an open ring, which is quicker than to look at all pairs.
  std::optional<Alike> possible, turned;
  if (!question.connected && 1.0 * rings1.count * rings2.count <= tuning::subgraph::kCyclePairs) {
    possible = CommonCycles(pair, rings1, rings2).possible;
    turned = possible->transposed();
  }
  FinerKinds one(pair.one, rings1, possible), two(pair.two, rings2, turned);
  Alike edges{
      2 * static_cast<int>(one.examples.size()), 2 * static_cast<int>(two.examples.size()), {}};
  for (int a = 0; a < edges.rows; ++a)
    for (int b = 0; b < edges.columns; ++b) {
      const auto [kind1, link1] = one.examples[a / 2];
      const auto [kind2, link2] = two.examples[b / 2];
      const bool ring1 = link1 != kOffRings, ring2 = link2 != kOffRings;
      edges.cells.push_back(a % 2 == ring1 && b % 2 == ring2 && ring1 == ring2 &&
                            question.edges(kind1, kind2) &&
                            (!ring1 || !possible || (*possible)(link1, link2)));
    }
  return {std::move(*one.graph), std::move(*two.graph), question.nodes,
          std::move(edges),      question.embedding,    question.induced};
}

}  // namespace ugm::subgraph
