// The edit distance of two graphs as a matching problem.
//
// Deleting all of the first graph and inserting all of the second costs a constant. Matching two
// nodes, or the two ends of two edges, earns back what their substitution saves.
#pragma once

#include <utility>

#include "core/budget.hpp"
#include "model/model.hpp"

namespace ugm {

// A graph without parallel edges. Nodes, and edges, of one kind have the same costs.
class Graph {
 public:
  static constexpr int kNoEdge = -1;

  struct Edge {
    int from, to, kind;
  };

  // The kinds of the edges between two nodes. An undirected edge is `forth` from either end.
  struct Link {
    int from, to, forth, back;
  };

  struct Tally {
    int kind, count;
  };

  Graph(std::vector<int> kinds, const std::vector<std::pair<int, int>>& ends,
        const std::vector<int>& edge_kinds, bool directed);

  int size() const { return static_cast<int>(kind.size()); }
  int edge_kind(int from, int to) const;

  std::vector<int> kind, loop;  // of each node, and of its loop
  std::vector<Edge> edges;
  std::vector<Link> links;  // in both directions, sorted
  std::vector<Tally> node_tallies, edge_tallies;
  bool directed;
};

// For nodes or for edges, by kind: the first graph's are removed and the second's inserted.
// An infinite cost forbids.
struct EditCosts {
  EditCosts(std::vector<double> removals, std::vector<double> insertions,
            std::vector<double> substitutions);

  double substitution(int kind1, int kind2) const {
    return substitute[kind1 * insert.size() + kind2];
  }

  std::vector<double> remove, insert, substitute;
  bool negative = false;  // whether any cost is
  double largest = 0;     // magnitude of a finite cost
  double ordinary;        // a small one that is not 0, or infinity
};

class EditProblem {
 public:
  EditProblem(const Graph& graph1, const Graph& graph2, const EditCosts& nodes,
              const EditCosts& edges);

  const Graph& graph1() const { return graph1_; }
  const Graph& graph2() const { return graph2_; }
  const EditCosts& node_costs() const { return nodes_; }
  const EditCosts& edge_costs() const { return edges_; }
  int nodes() const { return graph1_.size(); }
  int labels() const { return graph2_.size(); }

  // Its costs are rounded down: constant() plus an energy is at most that matching's cost(). It
  // allows the initial matching and some best one under the options' rules, or `all` matchings.
  Model model(const Options& options, Budget& budget, bool all = false) const;
  // The model's cost of an assignment, which is infinite if it is forbidden.
  double node_cost(int node, int label) const;
  // What substituting two kinds costs beyond a deletion and an insertion; for edges, at most 0.
  double kind_cost(int kind1, int kind2) const;
  double edge_cost(int kind1, int kind2) const;
  // The model has at most so many.
  double terms() const {
    return static_cast<double>(graph1_.links.size() / 2) *
           static_cast<double>(graph2_.links.size());
  }
  const Sum& constant() const { return constant_; }

  // Of the cheapest edits that substitute the matched nodes.
  Sum cost(const Labeling& labeling) const;

  // No edits cost less, as counting each graph's nodes and edges by kind shows.
  Sum counting_bound(Budget& budget) const;

  // No edits cost less, whatever the graphs.
  double least() const { return nodes_.negative || edges_.negative ? -kInfinity : 0; }
  // Edits that cost more include a forbidden one.
  double most() const { return most_; }

  // How far an energy may be from its matching's cost, and a cost to compare that with.
  double rounding() const;
  double ordinary() const { return std::min(nodes_.ordinary, edges_.ordinary); }

 private:
  double span() const;
  Sum replace_all() const;
  double finite_cost(double cost) const { return cost < kInfinity ? cost : forbidden_cost_; }
  void substitute(const EditCosts& costs, int kind1, int kind2, Sum& total) const;
  void substitute_edge(int kind1, int kind2, Sum& total) const;
  Sum least_change(const EditCosts& costs, const std::vector<Graph::Tally>& side1,
                   const std::vector<Graph::Tally>& side2, Budget& budget) const;
  void add_candidates(Model& model, const Options& options, bool all, Budget& budget) const;
  void add_terms(Model& model, Budget& budget) const;

  const Graph &graph1_, &graph2_;
  const EditCosts &nodes_, &edges_;
  double most_ = kInfinity, forbidden_cost_ = kInfinity;
  Sum constant_;
};

}  // namespace ugm
