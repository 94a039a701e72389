// Fills in a Costs: nodes first, then tables and ternary costs, then the indexes.
#pragma once

#include <memory>
#include <tuple>

#include "costs/costs.hpp"

namespace ugm {

template <class V>
class CostsWriter {
 public:
  // Padding is dead and has the label one past the last. The caller sets each real state.
  CostsWriter(const Kernels<V>& kernels, V top, std::vector<int> count, std::vector<int> model_node,
              std::vector<int> model_label)
      : costs_(std::make_shared<Costs<V>>()) {
    Costs<V>& c = *costs_;
    c.kernels = &kernels;
    c.top = top;
    c.count = std::move(count);
    c.model_node = std::move(model_node);
    c.model_label = std::move(model_label);
    c.first.reserve(c.count.size() + 1);
    for (int states : c.count) {
      c.first.push_back(c.first.back() + padded(states));
      c.widest = std::max(c.widest, padded(states));
    }
    c.label = Buffer<int>(c.size());
    c.unary = Buffer<V>(c.size());
    for (int i = 0; i < c.nodes(); ++i)
      for (int at = c.first[i] + c.count[i]; at < c.first[i + 1]; ++at) {
        c.label[at] = c.labels();
        c.unary[at] = c.dead();
      }
  }

  Costs<V>& costs() { return *costs_; }

  void reserve(std::size_t pairs) {
    costs_->pairs.reserve(pairs);
    costs_->tables.reserve(2 * pairs + 2);
  }

  // `write_row(s, row)` writes the costs of state s of node i with the states of j > i.
  template <class WriteRow>
  void add_dense(int i, int j, WriteRow write_row) {
    V* table = new_dense(i, j);
    for (int s = 0; s < costs_->count[i]; ++s) {
      V* row = table + static_cast<std::size_t>(s) * costs_->stride(j);
      std::fill_n(row + costs_->stride(j) - kPad, kPad, costs_->top);
      write_row(s, row);
    }
    finish_dense(i, j, table);
  }

  // The entries must be sorted by one state and then the other, and none may repeat a label.
  void add_listed(int i, int j, V fill, const std::vector<Entry<V, 2>>& entries) {
    const bool dips = std::any_of(entries.begin(), entries.end(),
                                  [&](const Entry<V, 2>& entry) { return entry.value < fill; });
    add_listed(i, j, fill, dips, entries.size(), [&](std::size_t k) { return entries[k]; });
  }

  // The same for entry(0) to entry(count - 1). `dips` says whether any is below `fill`.
  template <class EntryAt>
  void add_listed(int i, int j, V fill, bool dips, std::size_t count, EntryAt entry) {
    Costs<V>& c = *costs_;
    if (cheaper_sparse(i, j, count, dips)) {
      entries_.resize(count);
      for (std::size_t k = 0; k < count; ++k) entries_[k] = entry(k);
      c.pairs.push_back({i, j});
      c.tables.push_back(sparse(0, c.count[i], fill, dips, entries_));
      c.tables.push_back(sparse(1, c.count[j], fill, dips, entries_));
      return;
    }
    V* table = new_dense(i, j);
    const std::size_t stride = c.stride(j);
    const int rows = c.count[i], columns = c.count[j];
    const int *row_label = &c.label[c.first[i]], *column_label = &c.label[c.first[j]];
    const V top = c.top;
    c.kernels->fill(table, rows, columns, fill, top);
    for (int s = 0, t = 0; s < rows; ++s) {
      while (t < columns && column_label[t] < row_label[s]) ++t;
      if (t < columns && column_label[t] == row_label[s]) table[s * stride + t] = top;
    }
    for (std::size_t k = 0; k < count; ++k) {
      const auto [state, value] = entry(k);
      table[state[0] * stride + state[1]] = value;
    }
    finish_dense(i, j, table);
  }

  // The nodes must ascend.
  void add_ternary(std::array<int, 3> nodes, V fill, const std::vector<Entry<V, 3>>& entries) {
    Ternary<V>& ternary = costs_->ternaries.emplace_back();
    ternary.node = nodes;
    ternary.fill = fill;
    for (int d = 0; d < 3; ++d) {
      auto& cells = ternary.cells[d];
      cells.reserve(entries.size());
      for (const auto& [state, value] : entries)
        cells.push_back({state[lower_other(d)], state[upper_other(d)], state[d], value});
      std::sort(cells.begin(), cells.end(), [](const auto& x, const auto& y) {
        return std::tie(x.a, x.b, x.state) < std::tie(y.a, y.b, y.state);
      });
    }
  }

  // Only the assignment solver can work on costs that have not been indexed.
  void index() {
    Costs<V>& c = *costs_;
    c.links = {c.nodes(), [&](auto add) {
                 for (std::size_t p = 0; p < c.pairs.size(); ++p) {
                   add(c.pairs[p][0], {c.pairs[p][1], c.table_of(p)});
                   add(c.pairs[p][1], {c.pairs[p][0], c.table_of(p) + 1});
                 }
               }};
    c.ternaries_of = {c.nodes(), [&](auto add) {
                        for (std::size_t k = 0; k < c.ternaries.size(); ++k)
                          for (int node : c.ternaries[k].node) add(node, static_cast<int>(k));
                      }};
    c.holders = {c.labels(), [&](auto add) {
                   for (int i = 0; i < c.nodes(); ++i)
                     for (int s = 0; s < c.count[i]; ++s) add(c.label_of(i, s), {i, s});
                 }};
  }

  std::shared_ptr<const Costs<V>> finish() { return std::move(costs_); }

 private:
  // Compares the two kinds of message in vector steps. Entries below `fill` are read every time.
  bool cheaper_sparse(int i, int j, std::size_t listed, bool dips) const {
    const Costs<V>& c = *costs_;
    const double dense = static_cast<double>(c.count[i]) * c.stride(j) / kPad;
    const double sparse = 60 + (c.stride(i) + c.stride(j)) / 2.0 +
                          (dips ? 1.5 * static_cast<double>(listed) + 4 * c.count[i]
                                : 0.3 * static_cast<double>(listed));
    return sparse < dense;
  }

  V* new_dense(int i, int j) {
    return costs_->values.take(static_cast<std::size_t>(costs_->count[i]) * costs_->stride(j));
  }

  void finish_dense(int i, int j, const V* table) {
    Costs<V>& c = *costs_;
    V* transposed = new_dense(j, i);
    c.kernels->transpose(table, c.count[i], c.count[j], c.top, transposed);
    c.pairs.push_back({i, j});
    c.tables.push_back({table, nullptr, nullptr, nullptr, 0, false});
    c.tables.push_back({transposed, nullptr, nullptr, nullptr, 0, false});
  }

  Table<V> sparse(int d, int rows, V fill, bool dips, const std::vector<Entry<V, 2>>& entries) {
    int* row = costs_->indices.take(rows + 2);
    int* column = costs_->indices.take(entries.size());
    V* value = costs_->values.take(padded(static_cast<int>(entries.size())));
    std::fill_n(row, rows + 2, 0);
    for (const auto& entry : entries) ++row[entry.state[d] + 2];
    std::partial_sum(row, row + rows + 2, row);
    for (const auto& entry : entries) {
      const int at = row[entry.state[d] + 1]++;
      column[at] = entry.state[1 - d];
      value[at] = entry.value;
    }
    return {nullptr, row, column, value, fill, dips};
  }

  std::shared_ptr<Costs<V>> costs_;
  std::vector<Entry<V, 2>> entries_;
};

}  // namespace ugm
