// Two graphs, and which of their nodes and edges may lie on each other.
#pragma once

#include "model/edit_problem.hpp"

namespace ugm::subgraph {

using Link = Graph::Link;

// Which kinds of the first graph match which of the second. It may be any relation.
struct Alike {
  bool operator()(int kind1, int kind2) const {
    return cells[static_cast<std::size_t>(kind1) * columns + kind2];
  }
  Alike transposed() const;

  int rows = 0, columns = 0;
  std::vector<char> cells;
};

// The finest classes of kinds such that no two kinds of different classes match.
struct KindClasses {
  static constexpr int kNone = -1;  // of a kind that matches nothing

  explicit KindClasses(const Alike& alike);

  std::vector<int> of[2];  // for each graph, by kind
  int count = 0;
  bool exact = true;  // all kinds of one class match
};

// A graph with quick access to the links of each node.
class Adjacency {
 public:
  struct Range {
    const Link *first, *last;
    const Link* begin() const { return first; }
    const Link* end() const { return last; }
  };

  Adjacency() = default;
  explicit Adjacency(const Graph& graph) { bind(graph); }
  void bind(const Graph& graph);

  const Graph* operator->() const { return graph_; }
  const Graph& operator*() const { return *graph_; }
  int size() const { return size_; }
  int degree(int node) const { return first_[node + 1] - first_[node]; }
  Range operator[](int node) const { return {links_ + first_[node], links_ + first_[node + 1]}; }
  int index(const Link& link) const { return static_cast<int>(&link - links_); }
  const Link* find(int from, int to) const;  // or null

 private:
  const Graph* graph_ = nullptr;
  const Link* links_ = nullptr;
  int size_ = 0;
  std::vector<int> first_;
};

// The nodes by falling degree, and each node's place in that order.
struct Ranking {
  explicit Ranking(const Adjacency& graph);

  std::vector<int> node, rank;
};

struct Pair {
  // Whether an edge of the first graph, or the lack of one, may lie on that of the second.
  bool edge_fits(int kind1, int kind2) const {
    if (kind1 == Graph::kNoEdge) return !induced || kind2 == Graph::kNoEdge;
    return kind2 != Graph::kNoEdge && edges(kind1, kind2);
  }
  bool link_fits(const Link& a, const Link& b) const {
    return edge_fits(a.forth, b.forth) && edge_fits(a.back, b.back);
  }
  bool node_fits(int v, int w) const {
    return nodes(one->kind[v], two->kind[w]) && edge_fits(one->loop[v], two->loop[w]);
  }

  // Whether both edges exist and match.
  bool shared(int kind1, int kind2) const {
    return kind1 != Graph::kNoEdge && kind2 != Graph::kNoEdge && edges(kind1, kind2);
  }
  int shared(const Link& a, const Link& b) const {
    return shared(a.forth, b.forth) + shared(a.back, b.back);
  }

  const Adjacency& side(int k) const { return k == 0 ? one : two; }

  Adjacency one, two;
  const Alike &nodes, &edges;
  bool induced;
};

}  // namespace ugm::subgraph
