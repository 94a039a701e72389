#include "subgraph/walk.hpp"

#include <queue>

namespace ugm::subgraph {

std::vector<int> walking_order(const Adjacency& pattern, const std::vector<Assignment>& taken,
                               const std::vector<int>& candidates) {
  std::vector<int> order, before(pattern.size());
  std::vector<char> placed(pattern.size());
  std::priority_queue<std::array<int, 4>> queue;
  const auto offer = [&](int v) {
    queue.push({before[v], candidates.empty() ? 0 : -candidates[v], pattern.degree(v), -v});
  };
  const auto place = [&](int v) {
    if (std::exchange(placed[v], true)) return;
    order.push_back(v);
    for (const Link& link : pattern[v])
      if (!placed[link.to]) ++before[link.to], offer(link.to);
  };
  for (Assignment assignment : taken) place(assignment.node);
  for (int v = 0; v < pattern.size(); ++v)
    if (pattern.degree(v) > 0) offer(v);
  while (!queue.empty()) {
    const int v = -queue.top().back();
    queue.pop();
    place(v);
  }
  for (int v = 0; v < pattern.size(); ++v) place(v);
  return order;
}

void Walk::reset() {
  trail_.undo_to(0);
  if (label_of_.empty() || banned_.words() < words_for(pair_.two.size()))
    banned_.assign(order_.size(), pair_.two.size());
  levels_.assign(1, {0, 0, -1, 0});
  label_of_.assign(order_.size(), kUnmatched);
  used_.assign(pair_.two.size(), false);
}

bool Walk::allows(Assignment assignment) {
  const auto [v, w] = assignment;
  work += 8;
  if (used_[w] || pair_.two.degree(w) < pair_.one.degree(v) || !pair_.node_fits(v, w) ||
      has(banned_[v], w))
    return false;
  int placed = 0;
  for (const Link& link : pair_.one[v]) {
    work += 2;
    if (label_of_[link.to] == kUnmatched) continue;
    work += 20;
    const Link* image = pair_.two.find(w, label_of_[link.to]);
    if (!image || !pair_.link_fits(link, *image)) return false;
    ++placed;
  }
  int crowded = 0;
  for (const Link& link : pair_.two[w]) crowded += used_[link.to];
  work += 2 * pair_.two.degree(w);
  return (!pair_.induced || crowded == placed) &&
         pair_.two.degree(w) - crowded >= pair_.one.degree(v) - placed;
}

void Walk::take(Assignment assignment) {
  label_of_[assignment.node] = assignment.label;
  used_[assignment.label] = true;
  levels_.push_back({levels_.back().position, 0, assignment.node, trail_.mark()});
}

void Walk::undo() {
  used_[std::exchange(label_of_[levels_.back().taken], kUnmatched)] = false;
  trail_.undo_to(levels_.back().mark);
  levels_.pop_back();
}

bool Walk::ban(Assignment assignment) {
  return trail_.insert(banned_[assignment.node], assignment.label);
}

Step Walk::next(int) {
  Level& level = levels_.back();
  const int size = static_cast<int>(order_.size());
  while (level.position < size && label_of_[order_[level.position]] != kUnmatched) ++level.position;
  if (level.position == size) return {1};
  const int v = order_[level.position];
  const Link* around = nullptr;  // the placed neighbour's label with the fewest links
  int count = pair_.two.size();
  for (const Link& link : pair_.one[v])
    if (const int w = label_of_[link.to]; w != kUnmatched && pair_.two.degree(w) < count)
      around = pair_.two[w].first, count = pair_.two.degree(w);
  work += 20 + 2 * pair_.one.degree(v);
  while (level.tried < count) {
    const int k = level.tried++, w = around ? around[k].to : k;
    if (allows({v, w})) return {1, {v, w}};
  }
  return kDeadEnd;
}

Spaces walks(const Pair& pair, const Subproblem& rules, Budget& budget) {
  std::vector<int> of_kind(pair.nodes.rows), candidates;
  for (const Graph::Tally& one : pair.one->node_tallies) {
    for (const Graph::Tally& two : pair.two->node_tallies)
      if (pair.nodes(one.kind, two.kind)) of_kind[one.kind] += two.count;
    budget.spend(static_cast<Work>(pair.two->node_tallies.size()));
  }
  for (int kind : pair.one->kind) candidates.push_back(of_kind[kind]);
  return {"walk",
          [&pair, order = walking_order(pair.one, rules.taken, candidates)] {
            return std::make_unique<Walk>(pair, order);
          },
          (pair.one.size() / 8.0 + 40) * pair.two.size()};
}

}  // namespace ugm::subgraph
