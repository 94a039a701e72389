#include "symmetry/symmetry.hpp"

namespace ugm {
namespace {

std::optional<Automorphisms> unless_rigid(std::optional<Digraph> graph, Budget& budget) {
  if (!graph) return std::nullopt;
  Automorphisms group(std::move(*graph), budget);
  if (group.rigid()) return std::nullopt;
  return group;
}

struct SideOrbit {
  std::vector<int> members;
  bool rigid;
};

SideOrbit orbit_on(const std::optional<Automorphisms>& group, int Assignment::* side,
                   Assignment assignment, const std::vector<Assignment>& taken, Budget& budget) {
  if (!group) return {{assignment.*side}, true};
  std::vector<int> fixed;
  fixed.reserve(taken.size());
  for (const Assignment& each : taken)
    if (each.*side != kUnmatched) fixed.push_back(each.*side);
  const Partition cells = group->fixing(fixed, budget);
  if (assignment.*side == kUnmatched) return {{kUnmatched}, cells.discrete()};
  return {group->orbit(assignment.*side, cells, budget), cells.discrete()};
}

}  // namespace

Symmetry::Symmetry(Sides sides, Budget& budget) {
  nodes_ = unless_rigid(std::move(sides.nodes), budget);
  labels_ = unless_rigid(std::move(sides.labels), budget);
}

Symmetry::Orbit Symmetry::orbit(Assignment assignment, const std::vector<Assignment>& taken,
                                Budget& budget) const {
  const SideOrbit nodes = orbit_on(nodes_, &Assignment::node, assignment, taken, budget);
  const SideOrbit labels = orbit_on(labels_, &Assignment::label, assignment, taken, budget);
  Orbit orbit{{}, nodes.rigid && labels.rigid};
  orbit.assignments.reserve(nodes.members.size() * labels.members.size());
  for (int node : nodes.members) {
    for (int label : labels.members) orbit.assignments.push_back({node, label});
    budget.spend(labels.members.size());
  }
  return orbit;
}

}  // namespace ugm
