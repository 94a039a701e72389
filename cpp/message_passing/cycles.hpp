// Finds longer frustrated cycles (Sontag, Choe and Li 2012) and cuts them into triplets.
//
// Each node asks one question: does it take a given state? An edge then prefers equal or different
// answers, by some weight. A cycle with an odd number of "different" edges cannot satisfy them all,
// and its lightest edge is what it would add to the bound.
#pragma once

#include <cstdlib>

#include "core/union_find.hpp"
#include "message_passing/triangles.hpp"

namespace ugm {

template <class V>
class CycleSearch {
 public:
  CycleSearch(const Dual<V>& dual, Budget& budget) : dual_(dual), budget_(budget) {}

  std::vector<TripletCandidate> run(const States& asked, Total least_gain) {
    const int nodes = dual_.costs->nodes();
    std::vector<Signed> edges = weigh(asked, least_gain);
    std::sort(edges.begin(), edges.end(), [](const Signed& a, const Signed& b) {
      return std::tie(b.weight, a.i, a.j) < std::tie(a.weight, b.i, b.j);
    });
    // Vertex 2i + a is node i answering a. Edges go in heaviest first, unless they contradict.
    UnionFind implied(2 * nodes);
    neighbours_.assign(nodes, {});
    std::vector<TripletCandidate> found;
    for (const auto& [i, j, weight, differ] : edges) {
      if (implied.find(2 * i) == implied.find(2 * j + !differ)) {
        const std::vector<int> path = shortest_path(i, j);
        for (std::size_t k = 1; k + 1 < path.size(); ++k) {
          NodeTriple fan{path[0], path[k], path[k + 1]};
          std::sort(fan.begin(), fan.end());
          if (dual_.graph->find_triplet(fan) < 0) found.push_back({fan, weight});
        }
        continue;
      }
      for (int a = 0; a < 2; ++a) implied.join(2 * i + a, 2 * j + (a ^ differ));
      neighbours_[i].push_back(j);
      neighbours_[j].push_back(i);
    }
    return found;
  }

 private:
  static constexpr std::size_t kLongest = 12;

  struct Signed {
    int i, j;
    Total weight;
    bool differ;
  };

  std::vector<Signed> weigh(const States& asked, Total least_gain) {
    const Costs<V>& costs = *dual_.costs;
    std::vector<Signed> edges;
    Buffer<V> belief;
    for (const Edge& edge : dual_.graph->edges) {
      const auto [i, j] = edge.node;
      if (dual_.live[i] == 1 || dual_.live[j] == 1) continue;
      if (dual_.area(edge) * 9 * static_cast<int>(sizeof(V)) > kTripletBytes) continue;
      budget_.spend(150 + 3 * dual_.area(edge));
      write_pair_belief(dual_, edge, belief.at_least(dual_.area(edge)));
      V low[2] = {costs.top, costs.top};  // with equal answers, and with different ones
      for (int s = 0; s < costs.count[i]; ++s) {
        V* row = &belief[std::int64_t{s} * costs.stride(j)];
        const bool yes = s == asked[i];
        low[!yes] = std::min(low[!yes], std::exchange(row[asked[j]], costs.top));
        low[yes] = std::min(low[yes], *std::min_element(row, row + costs.count[j]));
      }
      const Total weight = std::abs(Total{low[1]} - low[0]);
      if (weight >= least_gain) edges.push_back({i, j, weight, low[1] < low[0]});
    }
    return edges;
  }

  // Over the edges added so far; empty if it is too long.
  std::vector<int> shortest_path(int from, int to) {
    previous_.resize(neighbours_.size(), -1);
    std::vector<int> reached{from}, path;
    previous_[from] = from;
    for (std::size_t next = 0; next < reached.size() && previous_[to] < 0; ++next) {
      budget_.spend(10 + 3 * static_cast<Work>(neighbours_[reached[next]].size()));
      for (int node : neighbours_[reached[next]])
        if (previous_[node] < 0) {
          previous_[node] = reached[next];
          reached.push_back(node);
        }
    }
    for (path.push_back(to); path.back() != from;) path.push_back(previous_[path.back()]);
    for (int node : reached) previous_[node] = -1;
    if (path.size() > kLongest) path.clear();
    return path;
  }

  const Dual<V>& dual_;
  Budget& budget_;
  std::vector<std::vector<int>> neighbours_;
  std::vector<int> previous_;
};

}  // namespace ugm
