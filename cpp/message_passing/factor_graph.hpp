// Which factors a relaxation has, and where their messages are stored.
#pragma once

#include <tuple>

#include "costs/costs.hpp"

namespace ugm {

using NodePair = std::array<int, 2>;    // ascending
using NodeTriple = std::array<int, 3>;  // ascending

struct Edge {
  NodePair node;
  int table;
  int arc[2];                 // from node[0], and from node[1]
  std::int64_t working = -1;  // for an edge of a triplet: its working table, then the transpose
};

struct Triplet {
  NodeTriple node;
  int ternary = -1;
  int edge[3];            // edge[d] joins the two nodes other than node[d]
  std::int64_t taken[3];  // where what it took from that edge is, among the working tables
};

// The numbers in the padded tables on three nodes, and the vector steps to pass messages on them.
template <class V>
std::int64_t triplet_size(const Costs<V>& costs, NodeTriple n) {
  return std::int64_t{costs.count[n[0]]} * (costs.stride(n[1]) + costs.stride(n[2])) +
         std::int64_t{costs.count[n[1]]} * costs.stride(n[2]);
}

template <class V>
Work triplet_work(const Costs<V>& costs, NodeTriple n) {
  const Work cube = Work{costs.count[n[0]]} * costs.count[n[1]] * costs.stride(n[2]);
  return 300 + (cube / 14 + triplet_size(costs, n) / 3) * static_cast<Work>(sizeof(V));
}

// Triplets and their working tables may take this much.
inline constexpr std::int64_t kTripletBytes = 256 << 20;

struct FactorGraph {
  // One edge per table, and bare ones for `extra` pairs and where a triplet lacks one. Ternary
  // costs get a triplet while memory allows; without one, only their minimum enters the bound.
  template <class V>
  FactorGraph(const Costs<V>& costs, const std::vector<NodePair>& extra,
              const std::vector<NodeTriple>& triples) {
    list_triplets(costs, triples);
    list_edges(costs, extra);
    const auto area = [&](int i, int j) { return std::int64_t{costs.count[i]} * costs.stride(j); };
    for (Triplet& triplet : triplets) {
      for (int d = 0; d < 3; ++d) {
        const int i = triplet.node[lower_other(d)], j = triplet.node[upper_other(d)];
        Edge& edge = edges[triplet.edge[d] = find({i, j})];
        if (edge.working < 0)
          edge.working = std::exchange(working_size, working_size + area(i, j) + area(j, i));
        triplet.taken[d] = std::exchange(working_size, working_size + area(i, j));
      }
      triplet_pass_work += triplet_work(costs, triplet.node);
    }
    list_arcs(costs);
    triplets_of = {costs.nodes(), [&](auto add) {
                     for (std::size_t k = 0; k < triplets.size(); ++k)
                       for (int node : triplets[k].node) add(node, static_cast<int>(k));
                   }};
  }

  int find(NodePair nodes) const { return index_in(edges, nodes); }
  int find_triplet(NodeTriple nodes) const { return index_in(triplets, nodes); }
  Lists<Arc>::Range arcs_of(int node) const {
    return {arcs.data() + first_arc[node], arcs.data() + first_arc[node + 1]};
  }

  std::vector<Edge> edges;        // sorted
  std::vector<Triplet> triplets;  // sorted
  // A node's arcs ascend, and the messages into it follow one another in the same order.
  std::vector<Arc> arcs;
  std::vector<int> first_arc, first_later_arc;
  Lists<int> triplets_of;
  std::vector<int> row_work;  // per node: what a live state adds to a visit, in 1/8 units
  std::int64_t message_size = 0, working_size = 0;
  Work triplet_pass_work = 0;

 private:
  template <class Item, class Nodes>
  static int index_in(const std::vector<Item>& items, const Nodes& nodes) {
    const auto found = std::partition_point(items.begin(), items.end(),
                                            [&](const Item& item) { return item.node < nodes; });
    return found != items.end() && found->node == nodes ? static_cast<int>(found - items.begin())
                                                        : -1;
  }

  // Of items on the same nodes, the one with the largest `rank` stays.
  template <class Item>
  static void sort_distinct(std::vector<Item>& items, int Item::* rank) {
    std::sort(items.begin(), items.end(), [&](const Item& a, const Item& b) {
      for (std::size_t d = 0; d < a.node.size(); ++d)
        if (a.node[d] != b.node[d]) return a.node[d] < b.node[d];
      return a.*rank > b.*rank;
    });
    const auto same = [](const Item& a, const Item& b) { return a.node == b.node; };
    items.erase(std::unique(items.begin(), items.end(), same), items.end());
  }

  template <class V>
  void list_triplets(const Costs<V>& costs, const std::vector<NodeTriple>& triples) {
    std::int64_t bytes = 0;
    for (std::size_t k = 0; k < costs.ternaries.size(); ++k) {
      bytes += 3 * triplet_size(costs, costs.ternaries[k].node) * static_cast<int>(sizeof(V));
      if (bytes > kTripletBytes) break;
      triplets.push_back({costs.ternaries[k].node, static_cast<int>(k), {}, {}});
    }
    for (const NodeTriple& nodes : triples) triplets.push_back({nodes, -1, {}, {}});
    sort_distinct(triplets, &Triplet::ternary);
  }

  template <class V>
  void list_edges(const Costs<V>& costs, const std::vector<NodePair>& extra) {
    edges.reserve(costs.pairs.size() + extra.size());
    for (std::size_t p = 0; p < costs.pairs.size(); ++p)
      edges.push_back({costs.pairs[p], costs.table_of(p), {}});
    for (const NodePair& nodes : extra) edges.push_back({nodes, costs.kBareTable, {}});
    sort_distinct(edges, &Edge::table);
    std::vector<Edge> chords;
    for (const Triplet& triplet : triplets)
      for (int d = 0; d < 3; ++d) {
        const NodePair nodes{triplet.node[lower_other(d)], triplet.node[upper_other(d)]};
        if (find(nodes) < 0) chords.push_back({nodes, costs.kBareTable, {}});
      }
    if (chords.empty()) return;
    edges.insert(edges.end(), chords.begin(), chords.end());
    sort_distinct(edges, &Edge::table);
  }

  template <class V>
  void list_arcs(const Costs<V>& costs) {
    const int nodes = costs.nodes();
    first_arc.assign(nodes + 1, 0);
    first_later_arc.assign(nodes, 0);
    for (const Edge& edge : edges) {
      for (int node : edge.node) ++first_arc[node + 1];
      ++first_later_arc[edge.node[1]];
    }
    std::partial_sum(first_arc.begin(), first_arc.end(), first_arc.begin());
    std::vector<std::int64_t> next_message(nodes);
    for (int i = 0; i < nodes; ++i) {
      first_later_arc[i] += first_arc[i];
      next_message[i] = message_size;
      message_size += std::int64_t{first_arc[i + 1] - first_arc[i]} * costs.stride(i);
    }
    arcs.resize(2 * edges.size());
    row_work.assign(nodes, 48);
    std::vector<int> next_arc = first_arc;
    for (std::size_t e = 0; e < edges.size(); ++e) {
      Edge& edge = edges[e];
      for (int d = 0; d < 2; ++d) {
        const int i = edge.node[d], j = edge.node[1 - d];
        const std::int64_t skip = d ? std::int64_t{costs.count[j]} * costs.stride(i) : 0;
        arcs[edge.arc[d] = next_arc[i]++] = {j,
                                             static_cast<int>(e),
                                             edge.table + d,
                                             edge.working < 0 ? -1 : edge.working + skip,
                                             next_message[i],
                                             next_message[j]};
        const Table<V>& table = costs.tables[edge.table + d];
        row_work[i] +=
            table.dense || edge.working >= 0
                ? 3 + costs.stride(j) * static_cast<int>(sizeof(V)) / 8
                : 12 + (table.dips ? 8 + 8 * table.row[costs.count[i]] / costs.count[i] : 0);
      }
      for (int node : edge.node) next_message[node] += costs.stride(node);
    }
  }
};

}  // namespace ugm
