#include "solve/edit_symmetry.hpp"

#include <map>

#include "model/transform.hpp"

namespace ugm {
namespace {

constexpr int kMatched = 0;  // the colour of the arcs between a node and its label

// Colours count from 1, and no two sides share one.
Sides sides_of(const EditProblem& problem, const Options& options) {
  std::vector<char> pinned[] = {std::vector<char>(problem.nodes()),
                                std::vector<char>(problem.labels())};
  for (const auto* pairs : {&options.fixed, &options.forbidden})
    for (const auto& [node, label] : *pairs) {
      pinned[0][node] = true;
      if (label != kUnmatched) pinned[1][label] = true;
    }
  std::map<std::array<int, 4>, int> colours;
  const auto digraph = [&](const Graph& graph, int side) {
    const auto colour = [&](int a, int b, int only) {
      return colours.try_emplace({side, a, b, only}, static_cast<int>(colours.size()) + 1)
          .first->second;
    };
    Digraph out;
    auto link = graph.links.begin();
    for (int i = 0; i < graph.size(); ++i) {
      out.colour.push_back(colour(graph.kind[i], graph.loop[i], pinned[side][i] ? i : -1));
      for (; link != graph.links.end() && link->from == i; ++link)
        out.arcs.push_back({link->to, colour(link->forth, link->back, -1)});
      out.first.push_back(out.arcs.size());
    }
    return out;
  };
  return {digraph(problem.graph1(), 0), digraph(problem.graph2(), 1)};
}

}  // namespace

EditSymmetry::EditSymmetry(const EditProblem& problem, const Options& options, Budget& budget)
    : sides_(problem.nodes() > 0 && problem.labels() > 0 ? sides_of(problem, options) : Sides{}),
      symmetry_(sides_, budget) {}

// Both graphs, with an arc each way between every node and its label.
Digraph EditSymmetry::joined(const Labeling& labeling) const {
  const Digraph &nodes = *sides_.nodes, &labels = *sides_.labels;
  const Labeling owner = inverted(labeling, labels.size());
  Digraph both = nodes;
  both.first.resize(1);
  both.arcs.clear();
  both.colour.insert(both.colour.end(), labels.colour.begin(), labels.colour.end());
  for (int i = 0; i < nodes.size(); ++i) {
    both.arcs.insert(both.arcs.end(), nodes.from(i).begin(), nodes.from(i).end());
    if (labeling[i] != kUnmatched) both.arcs.push_back({nodes.size() + labeling[i], kMatched});
    both.first.push_back(both.arcs.size());
  }
  for (int s = 0; s < labels.size(); ++s) {
    if (owner[s] != kUnmatched) both.arcs.push_back({owner[s], kMatched});
    for (const ColouredArc& arc : labels.from(s))
      both.arcs.push_back({nodes.size() + arc.head, arc.colour});
    both.first.push_back(both.arcs.size());
  }
  return both;
}

bool EditSymmetry::is_new(const Labeling& labeling, Budget& budget) {
  if (symmetry_.trivial()) return true;
  const Digraph own = joined(labeling);
  const Hash hash = Partition(own, budget).history();
  const auto [first, last] = seen_.equal_range(hash);
  if (std::any_of(first, last,
                  [&](const auto& seen) { return isomorphic(own, joined(seen.second), budget); }))
    return false;
  seen_.emplace(hash, labeling);
  return true;
}

}  // namespace ugm
