#include "solve/edit_symmetry.hpp"

#include "model/subproblem.hpp"
#include "model/transform.hpp"
#include "symmetry/graph_sides.hpp"

namespace ugm {
namespace {

constexpr int kMatched = 0;  // the colour of the arcs between a node and its label

}  // namespace

EditSymmetry::EditSymmetry(const EditProblem& problem, const Options& options, Budget& budget)
    : sides_(problem.nodes() > 0 && problem.labels() > 0
                 ? sides_of(problem.graph1(), problem.graph2(), subproblem_of(options))
                 : Sides{}),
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
