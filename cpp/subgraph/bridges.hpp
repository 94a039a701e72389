// A bridge is a link that lies on no cycle, whatever the directions.
#pragma once

#include "subgraph/pair.hpp"

namespace ugm::subgraph {

class Bridges {
 public:
  // Among the links for which usable(link) holds from both ends, calls visit(link) for each bridge
  // that can be reached from `roots`. The link points away from the root. Returns the work.
  template <class Usable, class Visit>
  Work find(const Adjacency& graph, const std::vector<int>& roots, Usable usable, Visit visit) {
    entered_.assign(graph.size(), 0);
    int clock = 0;
    Work work = 20 + graph.size() / 4;
    const auto enter = [&](int node, const Link* by) {
      stack_.push_back({graph[node].first, graph[node].last, by, entered_[node] = ++clock});
      work += 10 + 6 * graph.degree(node);
    };
    for (int root : roots) {
      if (entered_[root] == 0) enter(root, nullptr);
      while (!stack_.empty()) {
        Visited& top = stack_.back();
        if (top.next != top.last) {
          const Link& link = *top.next++;
          if ((top.by && link.to == top.by->from) || !usable(link)) continue;
          if (entered_[link.to] == 0)
            enter(link.to, &link);
          else
            top.earliest = std::min(top.earliest, entered_[link.to]);
          continue;
        }
        const Visited left = top;
        stack_.pop_back();
        if (!left.by) continue;
        if (left.earliest == entered_[left.by->to]) visit(*left.by);
        stack_.back().earliest = std::min(stack_.back().earliest, left.earliest);
      }
    }
    return work;
  }

 private:
  struct Visited {
    const Link *next, *last, *by;
    int earliest;  // entry of a node that a link from this subtree reaches
  };

  std::vector<int> entered_;
  std::vector<Visited> stack_;
};

}  // namespace ugm::subgraph
