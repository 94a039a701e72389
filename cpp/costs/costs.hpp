// The problem as the search sees it: non-negative integer costs, constant once built.
//
// Every node takes exactly one of its *states*, and no two take the same label. Staying unmatched
// is a state with a label of its own. `top` is a cost that no matching of interest pays.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/arena.hpp"
#include "core/budget.hpp"
#include "core/lists.hpp"
#include "core/total.hpp"
#include "kernels/kernels.hpp"

namespace ugm {

using States = std::vector<int>;  // one state per node, counted within the node

constexpr int padded(int count) { return (count + kPad - 1) / kPad * kPad; }

template <class V, int N>
struct Entry {
  int state[N];
  V value;
};

// Ternary costs: `fill` wherever nothing is listed.
template <class V>
struct Ternary {
  // The cost of node d's `state`, when the other two (in ascending order) take `a` and `b`.
  struct Cell {
    int a, b, state;
    V value;
  };

  std::array<int, 3> node;
  V fill;
  std::vector<Cell> cells[3];  // every entry once per d, sorted

  typename Lists<Cell>::Range along(int d, int a, int b) const {
    const Cell *begin = cells[d].data(), *end = begin + cells[d].size();
    begin = std::partition_point(begin, end,
                                 [&](const Cell& c) { return c.a < a || (c.a == a && c.b < b); });
    const Cell* last = begin;
    while (last != end && last->a == a && last->b == b) ++last;
    return {begin, last};
  }

  V at(int s, int t, int u) const {
    for (const Cell& cell : along(2, s, t))
      if (cell.state == u) return cell.value;
    return fill;
  }
};

// Of three positions, the two that are not d.
constexpr int lower_other(int d) { return d == 0 ? 1 : 0; }
constexpr int upper_other(int d) { return d == 2 ? 1 : 2; }

template <class V>
struct Costs {
  struct Link {
    int to, table;
  };
  struct Holder {
    int node, state;
  };
  static constexpr int kBareTable = 0;  // tables 0 and 1 only keep two nodes' labels apart

  const Kernels<V>* kernels;
  V top;
  int widest = 0;  // the longest padded row

  // Per-state arrays are padded; node i has count[i] states from first[i], with ascending labels.
  std::vector<int> first{0}, count;
  Buffer<int> label;
  Buffer<V> unary;
  std::vector<int> model_node, model_label;  // what the Model calls each node and label

  std::vector<std::array<int, 2>> pairs;  // pair p, with ascending nodes, has table_of(p)
  std::vector<Table<V>> tables = std::vector<Table<V>>(2);
  std::vector<Ternary<V>> ternaries;
  Arena<V> values;
  Arena<int> indices;

  Lists<Link> links;        // per node, with the node's states as rows
  Lists<int> ternaries_of;  // per node
  Lists<Holder> holders;    // per label

  int nodes() const { return static_cast<int>(count.size()); }
  int labels() const { return static_cast<int>(model_label.size()); }
  int size() const { return first.back(); }
  int stride(int node) const { return first[node + 1] - first[node]; }
  int label_of(int node, int state) const { return label[first[node] + state]; }
  V dead() const { return kDead * top; }
  static int table_of(std::size_t pair) { return 2 * static_cast<int>(pair) + 2; }
  std::size_t bytes() const { return values.bytes() + indices.bytes() + 24 * unary.size(); }

  // The node's state with that label, or -1.
  int state_with(int node, int wanted) const {
    const int *begin = &label[first[node]], *end = begin + count[node];
    const int* found = std::lower_bound(begin, end, wanted);
    return found != end && *found == wanted ? static_cast<int>(found - begin) : -1;
  }

  // The cost of state s of node i with state t of the linked node.
  V at(int i, Link link, int s, int t) const {
    const Table<V>& table = tables[link.table];
    if (table.dense) return table.dense[static_cast<std::size_t>(s) * stride(link.to) + t];
    if (label_of(i, s) == label_of(link.to, t)) return top;
    if (!table.row) return table.fill;
    const int* end = table.column + table.row[s + 1];
    const int* found = std::lower_bound(table.column + table.row[s], end, t);
    return found != end && *found == t ? table.value[found - table.column] : table.fill;
  }

  // The same for every t. A sparse table's row is written out into `scratch`.
  const V* row(int i, Link link, int s, V* scratch) const {
    const Table<V>& table = tables[link.table];
    if (table.dense) return table.dense + static_cast<std::size_t>(s) * stride(link.to);
    std::fill_n(scratch, count[link.to], table.fill);
    std::fill(scratch + count[link.to], scratch + stride(link.to), top);
    if (const int t = state_with(link.to, label_of(i, s)); t >= 0) scratch[t] = top;
    if (table.row)
      for (int k = table.row[s]; k < table.row[s + 1]; ++k)
        scratch[table.column[k]] = table.value[k];
    return scratch;
  }

  Total evaluate(const States& x) const {
    Total total = 0;
    for (int i = 0; i < nodes(); ++i) total += unary[first[i] + x[i]];
    for (std::size_t p = 0; p < pairs.size(); ++p) {
      const auto [i, j] = pairs[p];
      total += at(i, {j, table_of(p)}, x[i], x[j]);
    }
    for (const Ternary<V>& t : ternaries) total += t.at(x[t.node[0]], x[t.node[1]], x[t.node[2]]);
    return total;
  }
};

}  // namespace ugm
