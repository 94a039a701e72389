#include "symmetry/automorphisms.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/union_find.hpp"
#include "symmetry/twins.hpp"

namespace ugm {
namespace {

// For one orbit: enough for an 8-cube's distances. It also bounds the search's depth and memory.
constexpr Work kMaxSearchWork = 20'000'000;

// Looks for automorphisms that map the cells of one partition onto those of another.
class Search {
 public:
  Search(const Digraph& graph, Budget& budget)
      : graph_(graph),
        budget_(budget),
        deadline_(budget.spent() + kMaxSearchWork),
        image_(graph.size()),
        colour_to_(graph.size(), -1) {}

  bool exhausted() const { return budget_.spent() > deadline_; }
  const std::vector<int>& image() const { return image_; }

  Partition singling_out(int vertex, Partition cells) {
    budget_.spend(200 + Work{20} * cells.size());
    cells.single_out(vertex);
    cells.refine(graph_, budget_);
    return cells;
  }

  // If it finds one, that is `image`.
  bool maps(const Partition& from, const Partition& to) {
    if (!from.resembles(to)) return false;
    const int guessed = guess(from, to);
    if (keeps_arcs()) return true;
    if (guessed < 0) return false;
    const int cell = from.cell_of(guessed);
    const Partition finer = singling_out(guessed, from);
    for (bool stayed : {false, true})  // a vertex that is in this cell of both can usually stay
      for (int target : to.members(cell)) {
        if ((from.cell_of(target) == cell) != stayed) continue;
        if (exhausted()) return false;
        if (maps(finer, singling_out(target, to))) return true;
      }
    return false;
  }

 private:
  // Moves as few vertices as it can. Returns one that had a choice of images, or -1.
  int guess(const Partition& from, const Partition& to) {
    int guessed = -1;
    for (int cell = 0; cell < from.size(); cell += from.members(cell).size()) {
      const int* target = to.members(cell).begin();
      for (int vertex : from.members(cell)) {
        image_[vertex] = vertex;
        if (to.cell_of(vertex) == cell) continue;
        while (from.cell_of(*target) == cell) ++target;
        image_[vertex] = *target++;
        if (!from.alone(vertex)) guessed = vertex;
      }
    }
    return guessed;
  }

  // The vertices' own colours are kept, since no cell mixes them.
  bool keeps_arcs() {
    for (int vertex = 0; vertex < graph_.size(); ++vertex) {
      if (image_[vertex] == vertex) continue;
      assert(graph_.colour[vertex] == graph_.colour[image_[vertex]]);
      const auto arcs = graph_.from(vertex), images = graph_.from(image_[vertex]);
      budget_.spend(Work{3} * arcs.size());
      bool kept = arcs.size() == images.size();
      for (const ColouredArc& arc : images) colour_to_[arc.head] = arc.colour;
      for (const ColouredArc& arc : arcs) kept &= colour_to_[image_[arc.head]] == arc.colour;
      for (const ColouredArc& arc : images) colour_to_[arc.head] = -1;
      if (!kept) return false;
    }
    return true;
  }

  const Digraph& graph_;
  Budget& budget_;
  Work deadline_;
  std::vector<int> image_, colour_to_;
};

}  // namespace

// Each digraph gets an apex that is joined to all its vertices. An isomorphism swaps the two.
bool isomorphic(const Digraph& one, const Digraph& two, Budget& budget) {
  constexpr int kApex = -1, kToApex = -1, kFromApex = -2;
  Digraph both;
  for (const Digraph* graph : {&one, &two}) {
    const int first = both.size(), apex = first + graph->size();
    for (int vertex = 0; vertex < graph->size(); ++vertex) {
      for (const ColouredArc& arc : graph->from(vertex))
        both.arcs.push_back({first + arc.head, arc.colour});
      both.arcs.push_back({apex, kToApex});
      both.first.push_back(both.arcs.size());
    }
    for (int vertex = first; vertex < apex; ++vertex) both.arcs.push_back({vertex, kFromApex});
    both.first.push_back(both.arcs.size());
    both.colour.insert(both.colour.end(), graph->colour.begin(), graph->colour.end());
    both.colour.push_back(kApex);
  }
  const Partition cells(both, budget);
  if (cells.alone(one.size())) return false;
  Search search(both, budget);
  return search.maps(search.singling_out(one.size(), cells),
                     search.singling_out(both.size() - 1, cells));
}

Automorphisms::Automorphisms(Digraph graph, Budget& budget)
    : graph_(std::move(graph)),
      cells_(graph_, budget),
      least_twin_(least_twins(graph_, cells_, budget)) {}

Partition Automorphisms::fixing(const std::vector<int>& vertices, Budget& budget) const {
  budget.spend(200 + Work{4} * cells_.size());
  Partition cells = cells_;
  for (int vertex : vertices) cells.single_out(vertex);
  cells.refine(graph_, budget);
  return cells;
}

std::vector<int> Automorphisms::orbit(int vertex, const Partition& cells, Budget& budget) const {
  const auto cell = cells.members(cells.cell_of(vertex));
  std::vector<int> members(cell.begin(), cell.end());
  std::sort(members.begin(), members.end());
  const auto is_twin = [&](int other) { return least_twin_[other] == least_twin_[vertex]; };
  if (std::all_of(members.begin(), members.end(), is_twin)) return members;

  // A least twin stands for all of its twins that are not fixed, even if it is fixed itself.
  UnionFind orbits(graph_.size());
  const auto orbit_of = [&](int v) { return orbits.find(least_twin_[v]); };
  std::vector<char> refuted(graph_.size());
  Search search(graph_, budget);
  const Partition from = search.singling_out(vertex, cells);
  for (int target : members) {
    if (search.exhausted()) break;
    if (orbit_of(target) == orbit_of(vertex) || refuted[orbit_of(target)]) continue;
    if (search.maps(from, search.singling_out(target, cells)))
      for (int v = 0; v < graph_.size(); ++v) orbits.join(orbit_of(v), orbit_of(search.image()[v]));
    else
      refuted[orbit_of(target)] = true;
  }
  const auto outside = [&](int other) { return orbit_of(other) != orbit_of(vertex); };
  members.erase(std::remove_if(members.begin(), members.end(), outside), members.end());
  return members;
}

}  // namespace ugm
