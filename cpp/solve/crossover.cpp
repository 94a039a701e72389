#include "solve/crossover.hpp"

#include <set>

#include "core/union_find.hpp"
#include "model/subproblem.hpp"
#include "model/transform.hpp"

namespace ugm {
namespace {

constexpr std::size_t kStepsForPrice = 8;  // single ones are erratic

// The paths that change the number of matches by `step`, as moves from one matching to the other.
std::vector<std::vector<Assignment>> paths_between(const Labeling& from, const Labeling& to,
                                                   int labels, int step) {
  const auto nodes = static_cast<int>(from.size());
  const Labeling owner = inverted(from, labels);
  UnionFind joined(nodes);
  for (int i = 0; i < nodes; ++i)
    if (to[i] != kUnmatched && owner[to[i]] >= 0) joined.join(i, owner[to[i]]);
  std::vector<std::vector<Assignment>> moves(nodes), paths;
  std::vector<int> gain(nodes);
  for (int i = 0; i < nodes; ++i) {
    if (from[i] == to[i]) continue;
    moves[joined.find(i)].push_back({i, to[i]});
    gain[joined.find(i)] += (to[i] != kUnmatched) - (from[i] != kUnmatched);
  }
  for (int i = 0; i < nodes; ++i)
    if (gain[i] == step) paths.push_back(std::move(moves[i]));
  return paths;
}

}  // namespace

Crossover crossover(const Model& model, const Labeling& from, const Labeling& to, int count,
                    Budget& budget) {
  const int missing = count - count_matched(from), step = missing < 0 ? -1 : 1;
  const std::vector<std::vector<Assignment>> paths = paths_between(from, to, model.labels, step);
  Neighbours matching(model, from, budget);
  std::vector<int> path_of(model.nodes, -1), stale;
  std::vector<double> change(paths.size()), paid;
  std::set<std::pair<double, int>> cheapest;
  for (int p = 0; p < static_cast<int>(paths.size()); ++p) {
    for (const Assignment& move : paths[p]) path_of[move.node] = p;
    stale.push_back(p);
  }
  for (int left = missing * step; left > 0; --left) {
    for (int p : stale) cheapest.emplace(change[p] = matching.change(paths[p]).value(), p);
    stale.clear();
    const auto [cost, p] = cheapest.extract(cheapest.begin()).value();
    matching.apply(paths[p]);
    paid.push_back(cost);
    for (const Assignment& move : paths[p])
      matching.each_neighbour(move.node, [&](int node) {
        if (const int near = path_of[node]; near >= 0 && cheapest.erase({change[near], near}))
          stale.push_back(near);
      });
  }
  const std::size_t last = std::min(paid.size(), std::max(kStepsForPrice, paid.size() / 4));
  const double sum =
      std::accumulate(paid.end() - static_cast<std::ptrdiff_t>(last), paid.end(), 0.0);
  return {matching.labeling(), step * sum / static_cast<double>(last)};
}

}  // namespace ugm
