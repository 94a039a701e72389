// Pair costs that come as one table for each edge. The tables on two nodes are added up and written
// in the model's order at once, so their terms need no collecting and sorting.
#include "core/lists.hpp"
#include "model/arrays.hpp"
#include "model/checked.hpp"
#include "model/lookup.hpp"

namespace ugm {
namespace {

struct NodeEdge {
  Index key() const { return Index{low} << 32 | high; }

  int low, high;
  bool backward;  // it leads from the higher node to the lower
  const double* table;
};

// Counts in doubles and in several lanes, which a compiler turns into vectors on any processor.
template <class Test>
Index count_costs(const double* costs, Index size, Test test) {
  constexpr int kLanes = 8;
  double counts[kLanes] = {};
  Index k = 0;
  for (; k + kLanes <= size; k += kLanes)
    for (int lane = 0; lane < kLanes; ++lane) counts[lane] += test(costs[k + lane]) ? 1.0 : 0.0;
  return static_cast<Index>(std::accumulate(counts, counts + kLanes, 0.0)) +
         std::count_if(costs + k, costs + size, test);
}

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
      Pace::step(e, 50);
      (i == j ? loops : edges_)
          .push_back({std::min(i, j), std::max(i, j), i > j, tables + e * cells});
    }
    constexpr Index kPiece = 1 << 16;  // for so few costs, room is not worth counting
    const Index size = count * cells;
    for (Index first = 0; first < size; first += kPiece) {
      const double* piece = tables + first;
      const Index length = std::min(kPiece, size - first);
      Pace::spend(2 * length);
      if (count_costs(piece, length, [](double cost) { return valid_cost(cost); }) < length) {
        const Index k = std::find_if_not(piece, piece + length, valid_cost) - tables;
        refuse(k / cells, k % cells);
      }
      listed_ += size <= kPiece ? length
                                : count_costs(piece, length, [](double cost) { return cost != 0; });
    }
    if (listed_ > kMaxTerms) reject("too many terms: the limit is ", kMaxTerms);
    paced_sort(edges_, [](const NodeEdge& a, const NodeEdge& b) {
      return a.key() < b.key() || (a.key() == b.key() && a.table < b.table);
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
      while (end != last && end->key() == begin->key()) ++end;
      visit(std::exchange(begin, end), end);
    }
  }

  const Model& model_;
  std::vector<NodeEdge> edges_;
  Index listed_ = 0;
  TermSet<2> set_;
};

// The pairs of distinct labels that the second graph's edges join in either direction, sorted.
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
        for (int k : by_second[t])
          if (ends[k] != t) add(ends[k], k);
    });
    pairs.reserve(2 * count);
    for (int s = 0; s < labels; ++s)
      for (int k : by_first[s]) {
        const int t = ends[k ^ 1];
        if (pairs.empty() || pairs.back()[0] != s || pairs.back()[1] != t) pairs.push_back({s, t});
        place[k % 2 * count + k / 2] = static_cast<int>(pairs.size()) - 1;
      }
    const auto cells = static_cast<int>(pairs.size());
    source.assign(2 * cells, -1);
    for (int b = 0; b < count; ++b) {
      if (ends[2 * b] == ends[2 * b + 1]) {
        place[b] = place[count + b] = cells;
        continue;
      }
      symmetric &= std::exchange(source[place[b]], b) < 0;
      source[cells + place[count + b]] = b;
    }
    symmetric &= std::find(source.begin(), source.end(), -1) == source.end();
  }

  std::vector<std::array<int, 2>> pairs;
  // Among them, of each edge and then of each reversed. A loop's is one past the last.
  std::vector<int> place;
  // Whether each pair is one edge, as in most graphs. Then `source` is the inverse of `place`.
  bool symmetric = true;
  std::vector<int> source;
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
      if (edges2[2 * b] == edges2[2 * b + 1])
        builder.add(builder.candidate(loop.low, static_cast<int>(edges2[2 * b])), loop.table[b]);
  const Lookup at(model, count1 * count2);
  const auto cells = static_cast<Index>(second.pairs.size());
  std::vector<double> sums;
  builder.set_pairs(all.terms(cells, [&](const NodeEdge* begin, const NodeEdge* end) {
    Pace::spend((20 + 10 * count2) * (end - begin));
    const int i = begin->low, j = begin->high;
    const bool full = model.count(i) == model.labels && model.count(j) == model.labels;
    const auto keep = [&](auto cost_of) {
      all.keep(cells, [&at, i, j, full, cost_of, pairs = second.pairs.data()](Index k) -> Term<2> {
        const auto [s, t] = pairs[k];
        if (full) return {{s, t}, cost_of(k)};
        const int a = at(i, s).choice, b = at(j, t).choice;
        return {{a, b}, (a | b) < 0 ? 0 : cost_of(k)};
      });
    };
    const auto costs_of = [&](const NodeEdge& edge) {
      return [table = edge.table, source = second.source.data() + edge.backward * cells](Index k) {
        return table[source[k]];
      };
    };
    if (second.symmetric && end - begin == 1) return keep(costs_of(*begin));
    if (second.symmetric && end - begin == 2)
      return keep([one = costs_of(begin[0]), two = costs_of(begin[1])](Index k) {
        return sum_rounded_down(one(k), two(k));
      });
    sums.assign(cells + 1, 0);
    for (const NodeEdge* edge = begin; edge != end; ++edge)
      for (Index b = 0; b < count2; ++b) {
        double& sum = sums[second.place[edge->backward * count2 + b]];
        sum = sum_rounded_down(sum, edge->table[b]);
      }
    keep([sum = sums.data()](Index k) { return sum[k]; });
  }));
}

}  // namespace ugm
