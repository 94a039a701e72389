// Many graphs, each with the counts that the filters read.
#pragma once

#include <array>

#include "edit_search/graph_view.hpp"

namespace ugm {

// Bin k counts the nodes with more than k edges, and the last bin has all the ends that are left.
// The ends at which directed edges arrive have bins of their own, after the others.
inline constexpr int kDegreeBins = 6;
using Degrees = std::array<int, 2 * kDegreeBins>;

class GraphStore {
 public:
  struct Tallies {
    const Graph::Tally *first, *last;
    const Graph::Tally* begin() const { return first; }
    const Graph::Tally* end() const { return last; }
  };

  void add(const GraphView& graph);

  std::size_t size() const { return graphs_.size(); }
  const GraphView& operator[](std::size_t k) const { return graphs_[k]; }
  Tallies node_tallies(std::size_t k) const { return tallies(2 * k); }
  Tallies edge_tallies(std::size_t k) const { return tallies(2 * k + 1); }
  const Degrees& degrees(std::size_t k) const { return degrees_[k]; }

 private:
  Tallies tallies(std::size_t list) const {
    return {tallies_.data() + start_[list], tallies_.data() + start_[list + 1]};
  }
  void tally(std::vector<int>& kinds);

  std::vector<GraphView> graphs_;
  std::vector<Degrees> degrees_;
  std::vector<Graph::Tally> tallies_;
  std::vector<std::size_t> start_{0};
};

// Graphs of one size lie together, so that a filter can pass over them at once.
struct SortedGraphs {
  explicit SortedGraphs(const std::vector<GraphView>& graphs);

  GraphStore store;
  std::vector<int> position;  // of each, among those that were given
  std::vector<int> size_end;  // for each, the next that has another size
};

}  // namespace ugm
