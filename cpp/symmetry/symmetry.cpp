#include "symmetry/symmetry.hpp"

#include "symmetry/sides.hpp"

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

SideOrbit orbit_on(const std::optional<Automorphisms>& group, int Pick::* side, Pick pick,
                   const std::vector<Pick>& taken, Budget& budget) {
  if (!group) return {{pick.*side}, true};
  std::vector<int> fixed;
  fixed.reserve(taken.size());
  for (const Pick& each : taken)
    if (each.*side != kUnmatched) fixed.push_back(each.*side);
  const Partition cells = group->fixing(fixed, budget);
  if (pick.*side == kUnmatched) return {{kUnmatched}, cells.discrete()};
  return {group->orbit(pick.*side, cells, budget), cells.discrete()};
}

}  // namespace

Symmetry::Symmetry(const Model& model, Budget& budget) {
  Sides sides = sides_of(model, budget);
  nodes_ = unless_rigid(std::move(sides.nodes), budget);
  labels_ = unless_rigid(std::move(sides.labels), budget);
}

Symmetry::Orbit Symmetry::orbit(Pick pick, const std::vector<Pick>& taken, Budget& budget) const {
  const SideOrbit nodes = orbit_on(nodes_, &Pick::node, pick, taken, budget);
  const SideOrbit labels = orbit_on(labels_, &Pick::label, pick, taken, budget);
  Orbit orbit{{}, nodes.rigid && labels.rigid};
  orbit.picks.reserve(nodes.members.size() * labels.members.size());
  for (int node : nodes.members) {
    for (int label : labels.members) orbit.picks.push_back({node, label});
    budget.spend(labels.members.size());
  }
  return orbit;
}

}  // namespace ugm
