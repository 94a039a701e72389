// Shrinks costs to their live states. A node with one state left is *fixed*: its costs fold into
// its neighbours'. The other nodes are split into parts that share no table and no label.
#pragma once

#include <map>

#include "core/union_find.hpp"
#include "costs/writer.hpp"

namespace ugm {

template <class V>
struct Part {
  std::shared_ptr<const Costs<V>> costs;
  std::vector<int> parent_node;
  std::vector<int> parent_state;  // per padded state, counted within the parent's node
};

template <class V>
class Presolve {
 public:
  // States are live where `marks` is not dead. No live state may have a fixed node's label.
  Presolve(const Costs<V>& parent, const V* marks, bool split, Budget& budget)
      : parent_(parent), budget_(budget), place_(parent.nodes(), -1), row_(parent.widest) {
    live_ = {parent.nodes(), [&](auto add) {
               for (int i = 0; i < parent.nodes(); ++i)
                 for (int s = 0; s < parent.count[i]; ++s)
                   if (marks[parent.first[i] + s] < parent.dead()) add(i, s);
             }};
    renumbered_.assign(parent.size(), -1);
    for (int i = 0; i < parent.nodes(); ++i) {
      int next = 0;
      for (int s : live_[i]) renumbered_[parent.first[i] + s] = next++;
      if (fixed(i)) constant_ += parent.unary[parent.first[i] + only(i)];
    }
    budget.spend(1000 + 8 * parent.size() + 25 * static_cast<Work>(parent.pairs.size()));
    UnionFind sets(parent.nodes());
    sort_tables(sets);
    sort_ternaries(sets);
    find_parts(sets, split);
  }

  bool fixed(int node) const { return live_[node].size() == 1; }
  int only(int node) const { return *live_[node].begin(); }
  Total constant() const { return constant_; }  // what every matching pays outside the parts
  int parts() const { return static_cast<int>(nodes_.size()); }

  Part<V> part(int index) {
    Part<V> part{nullptr, nodes_[index], {}};
    std::vector<int> count, model_node;
    count.reserve(part.parent_node.size()), model_node.reserve(part.parent_node.size());
    std::size_t links = 0;
    for (int i : part.parent_node) {
      links += parent_.links[i].size();
      count.push_back(live_[i].size());
      model_node.push_back(parent_.model_node[i]);
    }
    CostsWriter<V> writer(*parent_.kernels, parent_.top, std::move(count), std::move(model_node),
                          std::move(model_label_[index]));
    writer.reserve(links / 2);
    write_nodes(writer.costs(), part);
    std::map<std::array<int, 2>, Slices> slices = write_ternaries(writer, part.parent_node);
    for (int i : part.parent_node)
      for (const auto& link : parent_.links[i]) {
        if (link.to < i || !varies_[link.table / 2]) continue;
        if (const auto found = slices.find({i, link.to}); found != slices.end())
          add_table(found->second, i, link);
        else
          write_table(writer, i, link);
      }
    for (auto& [nodes, sum] : slices) write_slices(writer, nodes, sum);
    writer.index();
    part.costs = writer.finish();
    return part;
  }

 private:
  using Link = typename Costs<V>::Link;

  // A sum of tables on one pair of nodes: entries hold differences from `fill`, and may repeat.
  struct Slices {
    Total fill = 0;
    std::vector<Entry<Total, 2>> entries;
  };

  int renumbered(int node, int state) const { return renumbered_[parent_.first[node] + state]; }
  V capped(Total cost) const { return static_cast<V>(std::min<Total>(cost, parent_.top)); }

  // Calls visit(s, t, value), in the new numbering, for the live entries that a sparse table lists
  // or a dense one has, until it returns false.
  template <class Visit>
  bool each_entry(int i, Link link, Visit visit) const {
    const Table<V>& table = parent_.tables[link.table];
    for (int s : live_[i]) {
      if (table.dense) {
        for (int t : live_[link.to])
          if (parent_.label_of(i, s) != parent_.label_of(link.to, t) &&
              !visit(renumbered(i, s), renumbered(link.to, t), parent_.at(i, link, s, t)))
            return false;
      } else {
        for (int k = table.row[s]; k < table.row[s + 1]; ++k)
          if (const int t = renumbered(link.to, table.column[k]);
              t >= 0 && !visit(renumbered(i, s), t, table.value[k]))
            return false;
      }
    }
    return true;
  }

  // Tables between free nodes stay if their live entries differ.
  void sort_tables(UnionFind& sets) {
    varies_.assign(parent_.pairs.size() + 1, false);
    for (std::size_t p = 0; p < parent_.pairs.size(); ++p) {
      const auto [i, j] = parent_.pairs[p];
      const Link link{j, parent_.table_of(p)};
      if (fixed(i) && fixed(j)) constant_ += parent_.at(i, link, only(i), only(j));
      if (fixed(i) || fixed(j)) continue;
      const Table<V>& table = parent_.tables[link.table];
      V common = table.dense ? -1 : table.fill;
      const bool flat = each_entry(i, link, [&](int, int, V value) {
        if (common < 0) common = value;
        return value == common;
      });
      if (flat) {
        constant_ += common;
      } else {
        varies_[link.table / 2] = true;
        sets.join(i, j);
      }
    }
  }

  // Calls visit(state[3], value), in the new numbering, for the live entries.
  template <class Visit>
  void each_entry(const Ternary<V>& ternary, Visit visit) const {
    budget_.spend(20 + 4 * static_cast<Work>(ternary.cells[2].size()));
    for (const auto& cell : ternary.cells[2]) {
      const int state[3] = {renumbered(ternary.node[0], cell.a),
                            renumbered(ternary.node[1], cell.b),
                            renumbered(ternary.node[2], cell.state)};
      if (state[0] >= 0 && state[1] >= 0 && state[2] >= 0) visit(state, cell.value);
    }
  }

  int first_free(const Ternary<V>& ternary) const {
    for (int node : ternary.node)
      if (!fixed(node)) return node;
    return -1;
  }

  void sort_ternaries(UnionFind& sets) {
    for (const Ternary<V>& ternary : parent_.ternaries) {
      const int anchor = first_free(ternary);
      V listed = -1;
      each_entry(ternary, [&](const int*, V value) { listed = value; });
      ternary_varies_.push_back(anchor >= 0 && listed >= 0);
      if (!ternary_varies_.back()) {
        constant_ += listed >= 0 ? listed : ternary.fill;
        continue;
      }
      for (int node : ternary.node)
        if (!fixed(node)) sets.join(node, anchor);
    }
  }

  void find_parts(UnionFind& sets, bool split) {
    std::vector<int> holder(parent_.labels(), -1), part_of(parent_.nodes(), -1);
    for (int i = 0; i < parent_.nodes(); ++i)
      if (!fixed(i))
        for (int s : live_[i]) {
          const int other = std::exchange(holder[parent_.label_of(i, s)], i);
          if (split && other >= 0) sets.join(i, other);
        }
    const auto part = [&](int node) -> int& { return part_of[split ? sets.find(node) : 0]; };
    for (int i = 0; i < parent_.nodes(); ++i) {
      if (fixed(i)) continue;
      if (part(i) < 0) {
        part(i) = parts();
        nodes_.emplace_back();
      }
      place_[i] = static_cast<int>(nodes_[part(i)].size());
      nodes_[part(i)].push_back(i);
    }
    model_label_.resize(parts());
    new_label_.resize(parent_.labels());
    for (int label = 0; label < parent_.labels(); ++label) {
      if (holder[label] < 0) continue;
      std::vector<int>& labels = model_label_[part(holder[label])];
      new_label_[label] = static_cast<int>(labels.size());
      labels.push_back(parent_.model_label[label]);
    }
  }

  void write_nodes(Costs<V>& costs, Part<V>& part) {
    part.parent_state.resize(costs.size());
    std::vector<Total> sum(costs.widest);
    for (int k = 0; k < costs.nodes(); ++k) {
      const int i = part.parent_node[k], count = costs.count[k];
      const int* live = live_[i].begin();
      for (int s = 0; s < count; ++s) sum[s] = parent_.unary[parent_.first[i] + live[s]];
      for (const Link& link : parent_.links[i]) {
        if (!fixed(link.to)) continue;
        const V* row = parent_.row(link.to, {i, link.table ^ 1}, only(link.to), row_.data());
        for (int s = 0; s < count; ++s) sum[s] += row[live[s]];
      }
      for (int index : parent_.ternaries_of[i]) {
        const Ternary<V>& ternary = parent_.ternaries[index];
        const int d = ternary.node[0] == i ? 0 : ternary.node[1] == i ? 1 : 2;
        const int a = ternary.node[lower_other(d)], b = ternary.node[upper_other(d)];
        if (!ternary_varies_[index] || !fixed(a) || !fixed(b)) continue;
        for (int s = 0; s < count; ++s) sum[s] += ternary.fill;
        for (const auto& cell : ternary.along(d, only(a), only(b)))
          if (const int s = renumbered(i, cell.state); s >= 0) sum[s] += cell.value - ternary.fill;
      }
      for (int s = 0; s < count; ++s) {
        costs.unary[costs.first[k] + s] = capped(sum[s]);
        costs.label[costs.first[k] + s] = new_label_[parent_.label_of(i, live[s])];
        part.parent_state[costs.first[k] + s] = live[s];
      }
      budget_.spend(50 + 15 * count + 15 * parent_.links[i].size());
    }
  }

  // Keeps the ternary costs on three free nodes, and returns those on two as tables.
  auto write_ternaries(CostsWriter<V>& writer, const std::vector<int>& nodes) {
    std::map<std::array<int, 2>, Slices> slices;
    std::vector<Entry<V, 3>> entries;
    for (int i : nodes)
      for (int index : parent_.ternaries_of[i]) {
        const Ternary<V>& ternary = parent_.ternaries[index];
        if (!ternary_varies_[index] || first_free(ternary) != i) continue;
        const auto [a, b, c] = ternary.node;
        const int fixed_nodes = fixed(a) + fixed(b) + fixed(c);
        if (fixed_nodes == 0) {
          entries.clear();
          each_entry(ternary, [&](const int* s, V value) {
            entries.push_back({{s[0], s[1], s[2]}, value});
          });
          budget_.spend(300 + 150 * static_cast<Work>(entries.size()));
          writer.add_ternary({place_[a], place_[b], place_[c]}, ternary.fill, entries);
        } else if (fixed_nodes == 1) {
          const int d = fixed(a) ? 0 : fixed(b) ? 1 : 2, low = lower_other(d), up = upper_other(d);
          Slices& sum = slices[{ternary.node[low], ternary.node[up]}];
          sum.fill += ternary.fill;
          each_entry(ternary, [&](const int* s, V value) {
            sum.entries.push_back({{s[low], s[up]}, Total{value} - ternary.fill});
          });
        }
      }
    return slices;
  }

  void add_table(Slices& sum, int i, Link link) const {
    const V fill = parent_.tables[link.table].fill;
    sum.fill += fill;
    each_entry(i, link, [&](int s, int t, V value) {
      sum.entries.push_back({{s, t}, Total{value} - fill});
      return true;
    });
  }

  void write_slices(CostsWriter<V>& writer, std::array<int, 2> nodes, Slices& sum) {
    const auto key = [](const auto& entry) { return std::pair(entry.state[0], entry.state[1]); };
    budget_.spend(300 + 60 * static_cast<Work>(sum.entries.size()));
    std::sort(sum.entries.begin(), sum.entries.end(),
              [&](const auto& a, const auto& b) { return key(a) < key(b); });
    entries_.clear();
    for (auto next = sum.entries.begin(); next != sum.entries.end();) {
      const auto cell = key(*next);
      Total value = sum.fill;
      for (; next != sum.entries.end() && key(*next) == cell; ++next) value += next->value;
      entries_.push_back({{cell.first, cell.second}, capped(value)});
    }
    writer.add_listed(place_[nodes[0]], place_[nodes[1]], capped(sum.fill), entries_);
  }

  void write_table(CostsWriter<V>& writer, int i, Link link) {
    const Table<V>& table = parent_.tables[link.table];
    const int *rows = live_[i].begin(), *columns = live_[link.to].begin();
    const int width = live_[link.to].size();
    if (table.dense) {
      budget_.spend(120 + Work{live_[i].size()} * (6 + width));
      return writer.add_dense(place_[i], place_[link.to], [&](int s, V* out) {
        const V* row = table.dense + static_cast<std::size_t>(rows[s]) * parent_.stride(link.to);
        for (int t = 0; t < width; ++t) out[t] = row[columns[t]];
      });
    }
    entries_.clear();
    each_entry(i, link, [&](int s, int t, V value) {
      entries_.push_back({{s, t}, value});
      return true;
    });
    budget_.spend(200 + 15 * (live_[i].size() + static_cast<Work>(entries_.size())));
    writer.add_listed(place_[i], place_[link.to], table.fill, entries_);
  }

  const Costs<V>& parent_;
  Budget& budget_;
  Lists<int> live_;
  std::vector<int> place_, renumbered_, new_label_;  // of nodes, states and labels in their part
  std::vector<char> varies_, ternary_varies_;
  std::vector<std::vector<int>> nodes_, model_label_;  // per part
  Total constant_ = 0;
  Buffer<V> row_;
  std::vector<Entry<V, 2>> entries_;
};

}  // namespace ugm
