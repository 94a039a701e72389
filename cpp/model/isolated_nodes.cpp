#include "model/isolated_nodes.hpp"

#include <array>
#include <functional>
#include <map>
#include <unordered_map>

namespace ugm {
namespace {

// Nodes of one graph that cost the same with every node of the other.
struct NodeClass {
  int example;
  int open = 0;               // how many are neither fixed nor settled
  std::vector<int> isolated;  // those of them that have no neighbours
};

std::vector<NodeClass> classes_by_kind(const Graph& graph, const std::vector<char>& fixed) {
  std::vector<char> linked(graph.size());
  for (const Graph::Link& link : graph.links) linked[link.from] = true;
  std::map<std::pair<int, int>, std::size_t> numbers;
  std::vector<NodeClass> classes;
  for (int i = graph.size() - 1; i >= 0; --i) {
    if (fixed[i]) continue;
    const auto [entry, added] = numbers.try_emplace({graph.kind[i], graph.loop[i]}, classes.size());
    if (added) classes.push_back({i});
    NodeClass& own = classes[entry->second];
    ++own.open;
    if (!linked[i]) own.isolated.push_back(i);
  }
  return classes;
}

bool has_isolated_nodes(const Graph& graph) {
  int linked = 0, last = -1;
  for (const Graph::Link& link : graph.links) linked += std::exchange(last, link.from) != link.from;
  return linked < graph.size();
}

class Settling {
 public:
  Settling(const EditProblem& problem, const std::vector<std::pair<int, int>>& fixed,
           Settled& settled, Budget& budget)
      : problem_(problem), settled_(settled), budget_(budget) {
    std::vector<char> nodes(problem.nodes()), labels(problem.labels());
    for (const auto& [node, label] : fixed) {
      nodes[node] = true;
      if (label != kUnmatched) labels[label] = true;
    }
    sides_ = {classes_by_kind(problem.graph1(), nodes), classes_by_kind(problem.graph2(), labels)};
    work_limit_ = budget.spent() + kMostScans * kCostWork * problem.nodes() * problem.labels();
  }

  void run() {
    for (int side : {0, 1}) merge_equal_classes(side);
    for (bool progress = true; progress;) {
      progress = false;
      for (NodeClass& own : sides_[0])
        while (!own.isolated.empty() && budget_.spent() < work_limit_ && pair_off(own))
          progress = true;
    }
    for (int side : {0, 1})
      for (NodeClass& own : sides_[side]) drop_surplus(side, own);
  }

 private:
  static constexpr Work kCostWork = 15;
  static constexpr Work kMostScans = 30;  // of all pairs of nodes; a search takes more

  // Where one of two nodes is isolated, a match that costs more than 0 can be left out.
  double cost(const NodeClass& node, const NodeClass& label) {
    budget_.spend(kCostWork);
    return std::min(0.0, problem_.node_cost(node.example, label.example));
  }
  double cost(int side, const NodeClass& own, const NodeClass& other) {
    return side == 0 ? cost(own, other) : cost(other, own);
  }

  // Kinds may differ in attributes that no cost depends on, such as a name.
  void merge_equal_classes(int side) {
    const std::vector<NodeClass>& others = sides_[1 - side];
    std::unordered_map<std::size_t, std::size_t> first_with_hash;
    std::vector<NodeClass> merged;
    for (NodeClass& own : sides_[side]) {
      std::size_t hash = 0;
      for (const NodeClass& other : others) {
        const double value = cost(side, own, other);
        poorest_ = std::max(poorest_, value);
        hash = (hash + std::hash<double>()(value)) * 0x9e3779b1 + 1;
      }
      const auto [entry, added] = first_with_hash.try_emplace(hash, merged.size());
      const auto same = [&, k = entry->second](const NodeClass& other) {
        return cost(side, own, other) == cost(side, merged[k], other);
      };
      if (added || !std::all_of(others.begin(), others.end(), same)) {
        merged.push_back(std::move(own));
        continue;
      }
      NodeClass& twin = merged[entry->second];
      twin.open += own.open;
      twin.isolated.insert(twin.isolated.end(), own.isolated.begin(), own.isolated.end());
    }
    sides_[side] = std::move(merged);
  }

  // Matches isolated nodes of class a with those of the cheapest class b. If u of a has the partner
  // y, and v of b has x, then matching u with v and x with y is no dearer, unless x or y is a
  // rival. So only as many must stay open as there are rivals. Returns whether any were matched.
  bool pair_off(NodeClass& a) {
    NodeClass* b = nullptr;
    double least = 0;
    for (NodeClass& y : sides_[1])
      if (!y.isolated.empty())
        if (const double own = cost(a, y); own < least) least = own, b = &y;
    if (b == nullptr) return false;

    auto nodes = static_cast<int>(a.isolated.size()), labels = static_cast<int>(b->isolated.size());
    // An x or y at the poorest cost loses nothing in the exchange.
    std::vector<std::pair<const NodeClass*, double>> keen;
    for (const NodeClass& x : sides_[0]) {
      if (x.open == 0 || &x == &a) continue;
      const double own = cost(x, *b);
      if (own < least)
        labels -= x.open;
      else if (own < poorest_)
        keen.emplace_back(&x, own);
    }
    for (const NodeClass& y : sides_[1]) {
      if (nodes <= 0 || labels <= 0) return false;
      if (y.open == 0 || &y == b) continue;
      const double own = cost(a, y);
      const auto dearer = [&](const std::pair<const NodeClass*, double>& x) {
        return Sum(own) + x.second < Sum(least) + cost(*x.first, y);
      };
      if (own < least || (own < poorest_ && std::any_of(keen.begin(), keen.end(), dearer)))
        nodes -= y.open;
    }
    for (int k = std::min(nodes, labels); k > 0; --k) {
      const int node = take(a), label = take(*b);
      settled_.label_of[node] = label;
      settled_.node_of[label] = node;
    }
    return std::min(nodes, labels) > 0;
  }

  // No more of a class's isolated nodes are matched than there are partners that pay.
  void drop_surplus(int side, NodeClass& own) {
    if (own.isolated.empty()) return;
    std::size_t partners = 0;
    for (const NodeClass& other : sides_[1 - side])
      if (other.open > 0 && cost(side, own, other) < 0) partners += other.open;
    while (own.isolated.size() > partners)
      (side == 0 ? settled_.label_of : settled_.node_of)[take(own)] = kUnmatched;
  }

  static int take(NodeClass& own) {
    const int node = own.isolated.back();
    own.isolated.pop_back();
    --own.open;
    return node;
  }

  const EditProblem& problem_;
  Settled& settled_;
  Budget& budget_;
  std::array<std::vector<NodeClass>, 2> sides_;
  double poorest_ = -kInfinity;  // the highest cost of any two classes
  Work work_limit_;
};

}  // namespace

Settled settle_isolated_nodes(const EditProblem& problem,
                              const std::vector<std::pair<int, int>>& fixed, Budget& budget) {
  Settled settled{std::vector<int>(problem.nodes(), Settled::kOpen),
                  std::vector<int>(problem.labels(), Settled::kOpen)};
  if (has_isolated_nodes(problem.graph1()) || has_isolated_nodes(problem.graph2()))
    Settling(problem, fixed, settled, budget).run();
  return settled;
}

}  // namespace ugm
