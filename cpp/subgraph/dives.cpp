#include "subgraph/dives.hpp"

#include "subgraph/tuning.hpp"

namespace ugm::subgraph {
namespace {

// The k-th of 1, 1, 2, 1, 1, 2, 4, ...: lengths of runs that are never far from the best ones.
std::int64_t luby(std::int64_t k) {
  for (std::int64_t length = 1;; length *= 2) {
    if (k == 2 * length - 1) return length;
    if (k < 2 * length - 1) return luby(k - length + 1);
  }
}

}  // namespace

Dives::Dives(const Instance& instance, Space& space, const Subproblem& rules, std::uint64_t seed)
    : instance_(instance), space_(space), random_(seed), descent_(space, rules) {
  space.random = &random_;
}

const Valued& Dives::run(const Valued& incumbent, const Mirrors* mirrors, Work until) {
  descent_.mirrors = mirrors;
  if (incumbent.value > best_.value) {
    current_ = best_ = incumbent;
    kept_links_.clear();
  }
  while (space_.work < until && best_.value < instance_.total()) {
    if (!descent_.busy() || space_.work >= end_) begin_dive();
    if (!descent_.advance(enough_, std::min(until, end_))) continue;
    Labeling labeling = descent_.leaf();
    const int value = instance_.value(labeling);
    space_.work += instance_.value_work();
    if (value <= enough_) continue;
    current_ = {enough_ = value, std::move(labeling)};
    kept_links_.clear();
    if (value > best_.value) best_ = current_;
  }
  return best_;
}

void Dives::begin_dive() {
  using namespace tuning::subgraph;
  const Pair& pair = instance_.pair();
  Branch branch;
  Work length = kDiveWork + kDiveWorkPerValue * instance_.value_work();
  if (instance_.question().embedding) {
    length = (kRestartWork + 10 * instance_.value_work()) * luby(++dives_);
  } else {
    freed_ = descent_.busy() ? std::max(2.0, freed_ * 0.9) : freed_ * 1.01;
    if (current_.value > peak_) peak_ = current_.value, since_rise_ = 0;
    if (++since_rise_ > kPatiencePerNode * std::min(pair.one.size(), pair.two.size()))
      current_ = {}, peak_ = 0;
    enough_ = std::max(0, current_.value - 1 - (random_.uniform() < kStepsDown));
    if (current_.value > 0) branch = around_current();
  }
  descent_.start(std::move(branch), pair.one.size(), pair.two.size());
  end_ = space_.work + length;
}

// Keeps a connected part of the matching, or all but a neighbourhood. One of the assignments that
// it frees is banned, so that the dive ends elsewhere.
Branch Dives::around_current() {
  const Labeling& labeling = current_.labeling;
  const int size = static_cast<int>(labeling.size());
  std::vector<int> matched;
  for (int v = 0; v < size; ++v)
    if (labeling[v] != kUnmatched) matched.push_back(v);
  const int count = static_cast<int>(matched.size());
  freed_ = std::min<double>(freed_, count);
  const int freed = std::min(count, 1 + random_.below(static_cast<int>(2 * freed_)));
  if (instance_.question().connected) {
    if (kept_links_.empty()) kept_links_ = instance_.kept_links(labeling);
    matched = by_distance(matched[random_.below(count)], &kept_links_);
  } else if (random_.below(2) == 0) {
    random_.shuffle(matched);
  } else {
    std::vector<int> order = by_distance(random_.below(size), nullptr), place(size, size);
    for (std::size_t k = 0; k < order.size(); ++k) place[order[k]] = static_cast<int>(k);
    std::stable_sort(matched.begin(), matched.end(),
                     [&](int a, int b) { return place[a] > place[b]; });
  }
  space_.work += instance_.value_work();
  Branch branch;
  for (int k = 0; k < count - freed; ++k)
    branch.taken.push_back({matched[k], labeling[matched[k]]});
  const int moved = matched[count - 1 - random_.below(freed)];
  branch.banned.push_back({moved, labeling[moved]});
  return branch;
}

// The nodes as a random growth along these links, or along all, reaches them.
std::vector<int> Dives::by_distance(int start, const std::vector<char>* links) {
  const Adjacency& graph = instance_.pair().one;
  std::vector<int> order{start};
  std::vector<char> seen(graph.size());
  seen[start] = true;
  for (int k = 0; k < static_cast<int>(order.size()); ++k) {
    std::swap(order[k], order[k + random_.below(static_cast<int>(order.size()) - k)]);
    for (const Link& link : graph[order[k]])
      if ((!links || (*links)[graph.index(link)]) && !std::exchange(seen[link.to], true))
        order.push_back(link.to);
  }
  return order;
}

}  // namespace ugm::subgraph
