// Puts a Model's costs on a grid.
#pragma once

#include "costs/grid.hpp"
#include "costs/node_order.hpp"
#include "costs/writer.hpp"

namespace ugm {

template <class V>
class Quantiser {
 public:
  Quantiser(const Model& model, const CostStatistics& statistics, const Grid& grid, Budget& budget)
      : model_(model), statistics_(statistics), grid_(grid), budget_(budget), place_(model.nodes) {}

  // Without the tables, and in the Model's order.
  std::shared_ptr<const Costs<V>> nodes_only(const Kernels<V>& kernels) {
    std::vector<int> order(model_.nodes);
    std::iota(order.begin(), order.end(), 0);
    return with_nodes(kernels, std::move(order)).finish();
  }

  std::shared_ptr<const Costs<V>> run(const Kernels<V>& kernels) {
    CostsWriter<V> writer = with_nodes(kernels, node_order(model_));
    writer.reserve(model_.pairs.groups.size());
    write<2>(model_.pairs, statistics_.pairs, [&](auto nodes, V fill, auto count, auto entry) {
      writer.add_listed(nodes[0], nodes[1], fill, fill > 0, count, entry);  // the lowest is 0
    });
    write<3>(model_.triples, statistics_.triples, [&](auto nodes, V fill, auto count, auto entry) {
      budget_.spend(150 * static_cast<Work>(count));
      std::vector<Entry<V, 3>> entries(count);
      for (std::size_t k = 0; k < count; ++k) entries[k] = entry(k);
      writer.add_ternary(nodes, fill, entries);
    });
    writer.index();
    return writer.finish();
  }

 private:
  V convert(double cost, const Span& span) const { return static_cast<V>(grid_(cost, span.low)); }

  CostsWriter<V> with_nodes(const Kernels<V>& kernels, std::vector<int> order) {
    std::vector<int> count, model_label(model_.labels);
    std::iota(model_label.begin(), model_label.end(), 0);
    count.reserve(order.size());
    model_label.reserve(model_.labels + order.size());
    for (int node : order) {
      const bool optional = model_.unmatched[node] != kInfinity;
      place_[node] = static_cast<int>(count.size());
      count.push_back(model_.count(node) + optional);
      if (optional) model_label.push_back(kUnmatched);
    }
    CostsWriter<V> writer(kernels, static_cast<V>(grid_.top()), std::move(count), std::move(order),
                          std::move(model_label));
    write_nodes(writer.costs());
    return writer;
  }

  void write_nodes(Costs<V>& costs) {
    int own_label = model_.labels;
    for (int i = 0; i < costs.nodes(); ++i) {
      const int node = costs.model_node[i];
      budget_.spend(10 + 5 * costs.count[i]);
      int at = costs.first[i];
      for (int c = model_.first[node]; c < model_.first[node + 1]; ++c, ++at) {
        costs.label[at] = model_.label[c];
        costs.unary[at] = convert(model_.cost[c], statistics_.nodes[node]);
      }
      if (model_.unmatched[node] == kInfinity) continue;
      costs.label[at] = own_label++;
      costs.unary[at] = convert(model_.unmatched[node], statistics_.nodes[node]);
    }
  }

  // Tables then lie in memory in the order in which passes read them.
  template <int N>
  auto in_sweep_order(const TermSet<N>& set) const {
    std::vector<std::pair<int, std::size_t>> order;
    order.reserve(set.groups.size());
    for (const Group<N>& group : set.groups)
      order.emplace_back(std::min(place_[group.node[0]], place_[group.node[1]]), order.size());
    std::sort(order.begin(), order.end());
    return order;
  }

  template <int N, class Add>
  void write(const TermSet<N>& set, const std::vector<Span>& spans, Add add) {
    for (const auto& [place, g] : in_sweep_order(set)) {
      const Group<N>& group = set.groups[g];
      const Span span = spans[g];
      if (span.constant()) continue;
      std::array<int, N> nodes, from;
      std::iota(from.begin(), from.end(), 0);
      std::sort(from.begin(), from.end(),
                [&](int a, int b) { return place_[group.node[a]] < place_[group.node[b]]; });
      for (int d = 0; d < N; ++d) nodes[d] = place_[group.node[from[d]]];
      const std::size_t count = group.end - group.begin;
      budget_.spend(300 + 12 * static_cast<Work>(count) + 10 * model_.count(group.node[0]));
      const Term<N>* terms = set.terms.data() + group.begin;
      add(nodes, convert(std::clamp(0.0, span.low, span.high), span), count,
          [terms, from, grid = grid_.rounder(), low = span.low](std::size_t k) {
            Entry<V, N> entry;
            for (int d = 0; d < N; ++d) entry.state[d] = terms[k].choice[from[d]];
            entry.value = static_cast<V>(grid(terms[k].cost, low));
            return entry;
          });
    }
  }

  const Model& model_;
  const CostStatistics& statistics_;
  const Grid grid_;
  Budget& budget_;
  std::vector<int> place_;  // of each model node in the sweep order
};

}  // namespace ugm
