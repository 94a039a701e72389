// The edit distance under relaxed costs, if it is small: a depth-first search with cheap nodes.
//
// A branch is a node with its edges. Assigning branches to each other, with half of each edge's
// cost at either end, bounds the distance (Zheng et al. 2015). An edge to a node that is matched
// already has its true cost instead (Chang et al. 2022). A match changes only its neighbours'
// costs, so the assignment is repaired, not solved anew.
#pragma once

#include "edit_search/graph_view.hpp"
#include "edit_search/relaxed_costs.hpp"
#include "edit_search/warm_assignment.hpp"

namespace ugm {

// For one thread. It keeps its memory from one pair of graphs to the next.
class BranchSearch {
 public:
  struct Answer {
    std::int64_t bound;              // in the costs' units
    std::optional<Labeling> labels;  // the best that were found within the limit
    bool finished = true;
  };

  explicit BranchSearch(const RelaxedCosts& costs) : costs_(costs) {}

  // Whether its sums are safe from overflow.
  static bool takes(const GraphView& one, const GraphView& two);

  // Looks for the distance between `known`, a bound, and `limit`. It gives up after so much work.
  Answer run(const GraphView& one, const GraphView& two, std::int64_t known, std::int64_t limit,
             Work work, Budget& budget);

 private:
  // An end of an edge has two features: its direction, and that with its class. Two ends save the
  // weights of the features that they share.
  struct End {
    int other, way, alike;
  };

  // A graph, filled up with lone nodes that stand for deletions or insertions.
  struct Side {
    const End* begin(int node) const { return ends.data() + start[node]; }
    const End* end(int node) const { return ends.data() + start[node + 1]; }

    std::vector<End> ends;
    std::vector<int> start;
    std::vector<int> count;       // by feature and node, of the edges between open nodes
    std::vector<int> kind, loop;  // a loop's class feature, or -1
    std::vector<int> twin;        // the first node with the same kind and the same edges
    std::vector<char> open;       // not matched yet
  };

  int spare_nodes(int n, int m, std::int64_t limit) const;
  void read(const GraphView& graph, const std::vector<int>& classes, Side& side) const;
  void find_twins(Side& side) const;
  void fill(const GraphView& one, const GraphView& two);
  int weight(int feature) const;
  int saving(const End& one, const End& two) const;

  void explore(Budget& budget);
  int choose();
  void match(int node, int label);
  void shift_costs(int node, int label, int sign);
  void ban(int node, int label);

  const RelaxedCosts& costs_;
  WarmAssignment assignment_;  // in half units
  Side one_, two_;
  int size_ = 0, ways_ = 1, features_ = 0;
  std::vector<int> feature_of_;  // of each class, after kNoClass; `ways_` features follow it
  std::vector<int*> banned_;
  std::vector<int> best_;
  int limit_ = 0, known_ = 0;
  Work give_up_ = 0;
  bool found_ = false, finished_ = true;
};

}  // namespace ugm
