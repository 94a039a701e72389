// Pair costs that come as one table for each edge. The tables on two nodes are added up and written
// in the model's order at once, so their terms need no collecting and sorting.
#include <tuple>

#include "core/lists.hpp"
#include "model/arrays.hpp"
#include "model/checked.hpp"
#include "model/lookup.hpp"

namespace ugm {
namespace {

struct NodeEdge {
  int low, high;
  bool backward;  // it leads from the higher node to the lower
  const double* table;
};

// Counts in doubles and in several lanes, which a compiler turns into vectors on any processor.
struct Census {
  Census(const double* costs, Index count) {
    constexpr int kLanes = 4;
    double bad[kLanes] = {}, paid[kLanes] = {};
    const auto add = [&](int lane, double cost) {
      bad[lane] += valid_cost(cost) ? 0.0 : 1.0, paid[lane] += cost != 0 ? 1.0 : 0.0;
    };
    Index k = 0;
    for (; k + kLanes <= count; k += kLanes)
      for (int lane = 0; lane < kLanes; ++lane) add(lane, costs[k + lane]);
    for (; k < count; ++k) add(0, costs[k]);
    invalid = static_cast<Index>(std::accumulate(bad, bad + kLanes, 0.0));
    listed = static_cast<Index>(std::accumulate(paid, paid + kLanes, 0.0));
  }

  Index invalid, listed;
};

// The edges, grouped by their nodes, and the terms that they have become so far.
class EdgeTables {
 public:
  // `refuse(edge, cell)` throws for an invalid cost.
  template <class Refuse>
  EdgeTables(const Model& model, const char* name, const Index* edges, Index count,
             const double* tables, Index cells, Refuse refuse)
      : model_(model) {
    edges_.reserve(count);
    for (Index e = 0; e < count; ++e) {
      const int i = checked_index(name, edges, 2, e, 0, "node", model.nodes);
      const int j = checked_index(name, edges, 2, e, 1, "node", model.nodes);
      const double* table = tables + e * cells;
      Pace::spend(50 + 2 * cells);
      const Census census(table, cells);
      if (census.invalid > 0) refuse(e, std::find_if_not(table, table + cells, valid_cost) - table);
      listed_ += census.listed;
      (i == j ? loops : edges_).push_back({std::min(i, j), std::max(i, j), i > j, table});
    }
    if (listed_ > kMaxTerms) reject("too many terms: the limit is ", kMaxTerms);
    paced_sort(edges_, [](const NodeEdge& a, const NodeEdge& b) {
      return std::tie(a.low, a.high, a.table) < std::tie(b.low, b.high, b.table);
    });
  }

  // Calls write(begin, end) with the edges on each two nodes. It hands at most `cells` terms to
  // `keep`, in order.
  template <class Write>
  TermSet<2> terms(Index cells, Write write) {
    Index room = 0;
    each_group([&](const NodeEdge* edge, const NodeEdge*) {
      room += std::min(cells, Index{model_.count(edge->low)} * model_.count(edge->high));
    });
    set_.groups.reserve(edges_.size());
    set_.terms.reserve(std::min(room, listed_));
    advise_huge(set_.terms.data(), set_.terms.capacity() * sizeof(Term<2>));
    each_group([&](const NodeEdge* begin, const NodeEdge* end) {
      const std::size_t first = set_.terms.size();
      write(begin, end);
      if (set_.terms.size() > first)
        set_.groups.push_back({{begin->low, begin->high}, first, set_.terms.size()});
    });
    if (2 * set_.terms.size() < set_.terms.capacity()) set_.terms.shrink_to_fit();
    return std::move(set_);
  }

  // Of term(0) to term(count - 1), keeps those that cost something.
  template <class MakeTerm>
  void keep(Index count, MakeTerm term) {
    constexpr Index kPiece = 256;
    Term<2> piece[kPiece];
    for (Index first = 0; first < count; first += kPiece) {
      Term<2>* next = piece;
      for (Index k = first, end = std::min(count, first + kPiece); k < end; ++k) {
        Term<2> made = term(k);
        if (made.cost > kMaxCost) made.cost = kInfinity;
        *next = made;
        next += made.cost != 0;
      }
      set_.terms.insert(set_.terms.end(), piece, next);
    }
  }

  std::vector<NodeEdge> loops;

 private:
  template <class Visit>
  void each_group(Visit visit) const {
    for (const NodeEdge *begin = edges_.data(), *last = begin + edges_.size(); begin != last;) {
      const NodeEdge* end = begin;
      while (end != last && end->low == begin->low && end->high == begin->high) ++end;
      visit(std::exchange(begin, end), end);
    }
  }

  const Model& model_;
  std::vector<NodeEdge> edges_;
  Index listed_ = 0;
  TermSet<2> set_;
};

// The pairs of labels that the second graph's edges join in either direction, sorted.
struct LabelPairs {
  LabelPairs(const Index* edges, Index count, int labels) : place(2 * count) {
    std::vector<int> ends(2 * count);
    for (Index k = 0; k < 2 * count; ++k)
      ends[k] = checked_index("edges2", edges, 2, k / 2, k % 2, "label", labels);
    const Lists<int> by_second(labels, [&](auto add) {
      for (int k = 0; k < 2 * count; ++k) add(ends[k ^ 1], k);
    });
    const Lists<int> by_first(labels, [&](auto add) {
      for (int t = 0; t < labels; ++t)
        for (int k : by_second[t]) add(ends[k], k);
    });
    pairs.reserve(2 * count);
    for (int s = 0; s < labels; ++s)
      for (int k : by_first[s]) {
        const std::array<int, 2> pair{s, ends[k ^ 1]};
        if (pairs.empty() || pairs.back()[0] != s || pairs.back()[1] != pair[1])
          pairs.push_back(pair);
        place[k % 2 * count + k / 2] = static_cast<int>(pairs.size()) - 1;
      }
    std::vector<char> seen(pairs.size());
    for (Index b = 0; b < count; ++b) repeats |= std::exchange(seen[place[b]], true);
  }

  std::vector<std::array<int, 2>> pairs;
  std::vector<int> place;  // among them, of each edge, and then of each reversed
  bool repeats = false;    // some edge is given twice
};

}  // namespace

void add_tables(Builder& builder, const Index* edges, const double* tables, Index count) {
  const Model& model = builder.model();
  const Index labels = model.labels, cells = labels * labels;
  EdgeTables all(model, "edges", edges, count, tables, cells, [&](Index e, Index k) {
    reject_cost(tables[e * cells + k], "pairwise", e, k / labels, k % labels);
  });
  for (const NodeEdge& loop : all.loops)
    for (int s = 0; s < labels; ++s)
      builder.add(builder.candidate(loop.low, s), loop.table[s * (labels + 1)]);
  builder.set_pairs(all.terms(cells, [&](const NodeEdge* begin, const NodeEdge* end) {
    const int *rows = model.label.data() + model.first[begin->low],
              width = model.count(begin->high);
    const int* columns = model.label.data() + model.first[begin->high];
    for (int a = 0; a < model.count(begin->low); ++a) {
      Pace::spend(20 + 5 * Work{width} * (end - begin));
      all.keep(width, [=, s = Index{rows[a]}](Index b) -> Term<2> {
        const Index t = columns[b], cell[] = {s * labels + t, t * labels + s};
        double cost = begin->table[cell[begin->backward]];
        for (const NodeEdge* edge = begin + 1; edge != end; ++edge)
          cost = sum_rounded_down(cost, edge->table[cell[edge->backward]]);
        return {{a, static_cast<int>(b)}, s == t ? 0 : cost};
      });
    }
  }));
}

void add_edge_costs(Builder& builder, const Index* edges1, Index count1, const Index* edges2,
                    Index count2, const double* costs) {
  if (count2 > kMaxTerms) reject(count2, " edges are too many: the limit is ", kMaxTerms);
  const Model& model = builder.model();
  const LabelPairs second(edges2, count2, model.labels);
  EdgeTables all(model, "edges1", edges1, count1, costs, count2,
                 [&](Index a, Index b) { reject_cost(costs[a * count2 + b], "edge_costs", a, b); });
  for (const NodeEdge& loop : all.loops)
    for (Index b = 0; b < count2; ++b)
      if (const auto [s, t] = second.pairs[second.place[b]]; s == t)
        builder.add(builder.candidate(loop.low, s), loop.table[b]);
  const Lookup at(model, count1 * count2);
  const auto cells = static_cast<Index>(second.pairs.size());
  std::vector<double> sums(2 * cells);
  builder.set_pairs(all.terms(cells, [&](const NodeEdge* begin, const NodeEdge* end) {
    double *const sum = sums.data(), *const more = sum + cells;
    for (const NodeEdge* edge = begin; edge != end; ++edge) {
      Pace::spend(20 + 10 * count2);
      const int* place = second.place.data() + edge->backward * count2;
      const double* table = edge->table;
      if (second.repeats) {
        for (Index b = 0; b < count2; ++b)
          sum[place[b]] = sum_rounded_down(sum[place[b]], table[b]);
      } else if (edge == begin) {
        for (Index b = 0; b < count2; ++b) sum[place[b]] = table[b];
      } else {
        for (Index b = 0; b < count2; ++b) more[place[b]] = table[b];
        for (Index k = 0; k < cells; ++k)
          sum[k] = sum_rounded_down(sum[k], std::exchange(more[k], 0));
      }
    }
    const int i = begin->low, j = begin->high;
    const bool full = model.count(i) == model.labels && model.count(j) == model.labels;
    all.keep(cells, [&at, i, j, full, sum, pairs = second.pairs.data()](Index k) -> Term<2> {
      const auto [s, t] = pairs[k];
      const double cost = std::exchange(sum[k], 0);
      if (s == t) return {};
      if (full) return {{s, t}, cost};
      const int a = at(i, s).choice, b = at(j, t).choice;
      return {{a, b}, (a | b) < 0 ? 0 : cost};
    });
  }));
}

}  // namespace ugm
