#include "edit_search/branch_search.hpp"

#include <numeric>

namespace ugm {
namespace {

constexpr int kMostItems = 1024;  // nodes and edges of one graph
constexpr int kFiller = -1, kNoLoop = -1;

int rounded_up(int halves) { return halves / 2 + (halves % 2 > 0); }

}  // namespace

bool BranchSearch::takes(const GraphView& one, const GraphView& two) {
  return std::max(one.nodes + one.edges, two.nodes + two.edges) <= kMostItems;
}

// The first `ways_` features are the directions. The next are those of the classes that the first
// graph lacks, and are never shared.
int BranchSearch::weight(int feature) const {
  return feature < ways_ ? costs_.edges.any : costs_.edges.alike;
}

int BranchSearch::saving(const End& one, const End& two) const {
  return (one.way == two.way) * costs_.edges.any + (one.alike == two.alike) * costs_.edges.alike;
}

void BranchSearch::read(const GraphView& graph, const std::vector<int>& classes, Side& side) const {
  side.kind.assign(graph.kind, graph.kind + graph.nodes);
  side.kind.resize(size_, kFiller);
  side.loop.assign(size_, kNoLoop);
  side.open.assign(size_, true);
  side.count.assign(features_ * size_, 0);
  side.start.assign(size_ + 2, 0);
  for (int e = 0; e < graph.edges; ++e)
    if (const auto& [from, to, kind] = graph.edge[e]; from != to)
      ++side.start[from + 2], ++side.start[to + 2];
  std::partial_sum(side.start.begin(), side.start.end(), side.start.begin());
  side.ends.resize(side.start.back());
  const auto add = [&](int node, int other, int way, int feature) {
    side.ends[side.start[node + 1]++] = {other, way, feature + way};
    ++side.count[way * size_ + node];
    ++side.count[(feature + way) * size_ + node];
  };
  for (int e = 0; e < graph.edges; ++e) {
    const auto& [from, to, kind] = graph.edge[e];
    const int feature = feature_of_[classes[kind] + 1];
    if (from == to) {
      side.loop[from] = feature;
    } else {
      add(from, to, 0, feature);
      add(to, from, ways_ - 1, feature);
    }
  }
}

void BranchSearch::find_twins(Side& side) const {
  side.twin.resize(size_);
  std::iota(side.twin.begin(), side.twin.end(), 0);
  const auto compare = [&](int i, int j) {
    const auto same = [&](const End& a, const End& b) {  // an edge between the two changes ends
      return (a.other == j ? i : a.other) == (b.other == j ? i : b.other) && a.alike == b.alike;
    };
    if (j < side.twin[i] && side.kind[i] == side.kind[j] && side.loop[i] == side.loop[j] &&
        std::is_permutation(side.begin(i), side.end(i), side.begin(j), side.end(j), same))
      side.twin[i] = j;
  };
  for (int i = 0; i < size_; ++i) {
    if (side.begin(i) == side.end(i)) {
      for (int j = 0; j < side.twin[i]; ++j) compare(i, j);
    } else {
      const int hub = side.begin(i)->other;
      for (const End* end = side.begin(hub); end != side.end(hub); ++end) compare(i, end->other);
      for (const End* end = side.begin(i); end != side.end(i); ++end) compare(i, end->other);
    }
  }
}

// An entry is what a match changes in the cost of deleting one graph and inserting the other.
void BranchSearch::fill(const GraphView& one, const GraphView& two) {
  const WholeCosts& nodes = costs_.node_table;
  const UniformCosts& edges = costs_.edges;
  const int n = size_, m = two.nodes;
  assignment_.reset(n);
  int constant = one.edges * edges.remove + two.edges * edges.insert;
  for (int i = 0; i < one.nodes; ++i) {
    int* row = assignment_.costs(i);
    const int kind = one.kind[i], remove = nodes.remove[kind];
    constant += remove;
    for (int s = 0; s < m; ++s)
      row[s] = 2 * (nodes.substitution(kind, two.kind[s]) - remove - nodes.insert[two.kind[s]]);
    for (int feature = 0; feature < features_; ++feature) {
      const int own = one_.count[feature * n + i], each = weight(feature);
      const int* others = &two_.count[feature * n];
      for (int k = 0; k < own; ++k)
        for (int s = 0; s < m; ++s) row[s] -= others[s] > k ? each : 0;
    }
    if (one_.loop[i] != kNoLoop)
      for (int s = 0; s < m; ++s)
        if (two_.loop[s] != kNoLoop)
          row[s] -= 2 * (edges.any + (one_.loop[i] == two_.loop[s]) * edges.alike);
  }
  for (int s = 0; s < m; ++s) {
    const int insert = nodes.insert[two.kind[s]];
    const auto degree = static_cast<int>(two_.end(s) - two_.begin(s));
    constant += insert;
    assignment_.column_prices()[s] = -2 * insert - degree * edges.insert;
  }
  assignment_.start(2 * constant);
  limit_ = std::min(limit_, 2 * constant);
}

// How many nodes of the smaller graph need room to stay unmatched, in edits within the limit.
int BranchSearch::spare_nodes(int n, int m, std::int64_t limit) const {
  const UniformCosts& nodes = costs_.nodes;
  const int all = std::min(n, m), each = nodes.remove + nodes.insert;
  if (!costs_.node_table.dear) return 0;
  if (costs_.negative || each == 0) return all;
  const std::int64_t left = limit - (n - all) * nodes.remove - (m - all) * nodes.insert;
  return static_cast<int>(std::clamp<std::int64_t>(left / each, 0, all));
}

BranchSearch::Answer BranchSearch::run(const GraphView& one, const GraphView& two,
                                       std::int64_t known, std::int64_t limit, Work work,
                                       Budget& budget) {
  const auto halves = [](std::int64_t units) {
    constexpr std::int64_t kBeyond = WarmAssignment::kBan / 8;
    return static_cast<int>(2 * std::clamp(units, -kBeyond, kBeyond));
  };
  const int spare = spare_nodes(one.nodes, two.nodes, limit);
  size_ = std::max(one.nodes, two.nodes) + spare;
  ways_ = one.directed ? 2 : 1;
  features_ = 2 * ways_;
  feature_of_.assign(costs_.edges.classes + 1, ways_);
  for (int e = 0; e < one.edges; ++e)
    if (int& own = feature_of_[costs_.edges.class1[one.edge[e].kind] + 1]; own == ways_)
      own = std::exchange(features_, features_ + ways_);
  read(one, costs_.edges.class1, one_);
  read(two, costs_.edges.class2, two_);
  limit_ = halves(limit);
  fill(one, two);
  budget.spend(3 * size_ * size_);
  const bool within = assignment_.solve(limit_, budget);
  const std::int64_t root = rounded_up(assignment_.bound());
  // Past the limit, more spare nodes might have done better.
  known = std::max(known, costs_.node_table.dear ? std::min(root, limit + 1) : root);
  if (!within) return {known, {}};

  find_twins(one_);
  find_twins(two_);
  banned_.clear();
  known_ = halves(known);
  give_up_ = budget.spent() + work;
  found_ = false, finished_ = true;
  explore(budget);
  Answer answer{finished_ ? limit_ / 2 + 1 : known, {}, finished_};
  if (found_) {
    answer.labels.emplace(best_.begin(), best_.begin() + one.nodes);
    for (int& label : *answer.labels)
      if (label >= two.nodes) label = kUnmatched;
  }
  return answer;
}

// The assignment is solved, and within the limit. A node takes its label in it, or never does.
void BranchSearch::explore(Budget& budget) {
  const std::size_t bans = banned_.size();
  do {
    budget.spend(200 + size_ * size_ / 4);
    const int node = choose();
    if (node < 0) {  // every edge has a matched end, so the bound is exact
      best_.resize(size_);
      for (int i = 0; i < size_; ++i) best_[i] = assignment_.column_of(i);
      found_ = true;
      limit_ = assignment_.bound() - 2;
      break;
    }
    if (budget.spent() > give_up_) {
      finished_ = false;
      break;
    }
    const int label = assignment_.column_of(node);
    assignment_.save();
    match(node, label);
    if (assignment_.solve(limit_, budget)) explore(budget);
    shift_costs(node, label, -1);
    one_.open[node] = two_.open[label] = true;
    assignment_.restore();
    if (!finished_ || limit_ < std::max(known_, assignment_.bound())) break;
    ban(node, label);
  } while (assignment_.solve(limit_, budget));
  for (; banned_.size() > bans; banned_.pop_back()) *banned_.back() -= WarmAssignment::kBan;
}

// Of the nodes with an edge to another open one, that with the least room in its labels, and many
// such edges.
int BranchSearch::choose() {
  const int n = size_, slack = limit_ - assignment_.bound();
  const int* prices = assignment_.column_prices();
  int best = -1;
  double least = kInfinity;
  for (int i = 0; i < n; ++i) {
    if (!one_.open[i]) continue;
    const int degree = one_.count[i] + (ways_ > 1 ? one_.count[n + i] : 0);
    if (degree == 0) continue;
    const int* row = assignment_.costs(i);
    const int most = slack + assignment_.row_price(i) + 1;
    unsigned room = 0;
    for (int s = 0; s < n; ++s) room += std::max(0, most - row[s] + prices[s]);
    if (const double score = room / (degree + 2.0); score < least) best = i, least = score;
  }
  return best;
}

void BranchSearch::match(int node, int label) {
  // The halves of their edges move to the other ends.
  for (int feature = 0; feature < features_; ++feature)
    assignment_.bound() += weight(feature) * std::min(one_.count[feature * size_ + node],
                                                      two_.count[feature * size_ + label]);
  one_.open[node] = two_.open[label] = false;
  assignment_.settle(node);
  shift_costs(node, label, 1);
  for (const End* end = one_.begin(node); end != one_.end(node); ++end)
    if (one_.open[end->other]) assignment_.reprice(end->other);
  for (const End* end = two_.begin(label); end != two_.end(label); ++end)
    if (const int row = assignment_.row_of(end->other); two_.open[end->other] && row >= 0)
      assignment_.reprice(row);
}

// Takes the edges of a match out of its neighbours' branches, or with a sign of -1 puts them back.
void BranchSearch::shift_costs(int node, int label, int sign) {
  const int n = size_, any = sign * costs_.edges.any, more = sign * costs_.edges.alike;
  // Of a line of costs with this stride, which belongs to one neighbour.
  const auto shift = [&](const End& end, Side& own, const Side& other, int* line, int stride) {
    const int way = ways_ - 1 - end.way, alike = end.alike - end.way + way;  // from the other end
    const auto fewer = [&](int feature) {
      int& count = own.count[feature * n + end.other];
      return sign > 0 ? --count : count++;
    };
    const int ways_left = fewer(way), alike_left = fewer(alike);
    const int *ways = &other.count[way * n], *alikes = &other.count[alike * n];
    for (int k = 0; k < n; ++k)
      line[k * stride] += (-(ways[k] > ways_left) & any) + (-(alikes[k] > alike_left) & more);
  };
  for (const End* end = one_.begin(node); end != one_.end(node); ++end)
    if (one_.open[end->other]) shift(*end, one_, two_, assignment_.costs(end->other), 1);
  for (const End* end = two_.begin(label); end != two_.end(label); ++end)
    if (two_.open[end->other]) shift(*end, two_, one_, assignment_.costs(0) + end->other, n);
  for (const End* a = one_.begin(node); a != one_.end(node); ++a)
    for (const End* b = two_.begin(label); b != two_.end(label); ++b)
      if (one_.open[a->other] && two_.open[b->other])
        assignment_.costs(a->other)[b->other] -= 2 * sign * saving(*a, *b);
}

// What holds for a match holds for those of their twins.
void BranchSearch::ban(int node, int label) {
  for (int i = one_.twin[node]; i < size_; ++i) {
    if (one_.twin[i] != one_.twin[node] || !one_.open[i]) continue;
    for (int s = two_.twin[label]; s < size_; ++s)
      if (two_.twin[s] == two_.twin[label] && two_.open[s])
        *banned_.emplace_back(assignment_.costs(i) + s) += WarmAssignment::kBan;
    assignment_.reprice(i);
  }
}

}  // namespace ugm
