// The connected pieces into which one graph's free nodes fall, with their edges by sort.
#pragma once

#include "subgraph/edge_tables.hpp"

namespace ugm::subgraph {

struct Tally {
  static constexpr int kSize = EdgeTables::kTallies;

  void operator+=(const Tally& other) {
    for (int k = 0; k < kSize; ++k) count[k] += other.count[k];
  }
  Tally least(const Tally& other) const {
    Tally both;
    for (int k = 0; k < kSize; ++k) both.count[k] = std::min(count[k], other.count[k]);
    return both;
  }
  int total() const {
    int sum = 0;
    for (int k = 0; k < kSize; ++k) sum += count[k];
    return sum;
  }

  int count[kSize + 1] = {};  // the last takes what does not count
};

class Pieces {
 public:
  struct Piece {
    Tally edges;
    Tally offered;  // by the pieces of the other graph that it may lie on
  };

  Pieces(const Adjacency& graph, const EdgeTables::Side& sorts)
      : graph_(graph), sorts_(sorts), number_(graph.size(), -1) {}

  void clear() {
    for (int node : nodes_) number_[node] = -1;
    nodes_.clear();
    pieces_.clear();
  }

  // The number of a node's piece, among the nodes for which is_free(node) holds.
  template <class IsFree>
  int find(int node, IsFree is_free) {
    if (number_[node] >= 0) return number_[node];
    const int number = count();
    int* tally = pieces_.emplace_back().edges.count;
    std::size_t next = nodes_.size();
    nodes_.push_back(node);
    number_[node] = number;
    while (next < nodes_.size()) {
      const int from = nodes_[next++];
      ++tally[sorts_.loop_tally[from]];
      for (const Link& link : graph_[from]) {
        const EdgeTables::Sorts& sorts = sorts_.link[graph_.index(link)];
        if (std::max(sorts.forth, sorts.back) == EdgeTables::kNoSort || !is_free(link.to)) continue;
        ++tally[sorts.tally];
        if (std::exchange(number_[link.to], number) < 0) nodes_.push_back(link.to);
      }
    }
    return number;
  }

  int count() const { return static_cast<int>(pieces_.size()); }
  Piece& operator[](int number) { return pieces_[number]; }
  int number(int node) const { return number_[node]; }
  const std::vector<int>& nodes() const { return nodes_; }  // that were found, the nearest first

  Tally all_edges() const {
    Tally all;
    for (const Piece& piece : pieces_) all += piece.edges;
    return all;
  }
  Tally placeable_edges() const {
    Tally all;
    for (const Piece& piece : pieces_) all += piece.edges.least(piece.offered);
    return all;
  }

 private:
  const Adjacency& graph_;
  const EdgeTables::Side& sorts_;
  std::vector<int> number_, nodes_;
  std::vector<Piece> pieces_;
};

}  // namespace ugm::subgraph
