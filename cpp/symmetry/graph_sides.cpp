#include "symmetry/graph_sides.hpp"

#include <map>

namespace ugm {

Sides sides_of(const Graph& one, const Graph& two, const Subproblem& rules) {
  std::vector<char> pinned[] = {std::vector<char>(one.size()), std::vector<char>(two.size())};
  for (const auto* pairs : {&rules.taken, &rules.banned})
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
  return {digraph(one, 0), digraph(two, 1)};
}

}  // namespace ugm
