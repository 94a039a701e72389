// Gathers terms in any order, then groups them by their nodes, sorts them and adds up repeats.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/message.hpp"
#include "model/model.hpp"

namespace ugm {

template <int N>
class TermCollector {
 public:
  using Nodes = std::array<int, N>;

  void reserve(std::size_t count) {
    terms_.reserve(count);
    group_of_.reserve(count);
  }

  // The nodes must ascend.
  void add(const Nodes& nodes, const Term<N>& term) {
    if (terms_.size() >= kMaxTerms) reject("too many terms: the limit is ", kMaxTerms);
    const int group = find_or_add(nodes);
    ++size_[group];
    group_of_.push_back(group);
    terms_.push_back(term);
  }

  TermSet<N> finish(const Model& model) {
    TermSet<N> set = grouped();
    std::size_t kept = 0;
    for (Group<N>& group : set.groups) {
      Term<N>*begin = set.terms.data() + group.begin, *end = set.terms.data() + group.end;
      sort(begin, end, group, model);
      group.begin = kept;
      while (begin != end) {
        Term<N> term = *begin++;
        for (; begin != end && !before(term, *begin); ++begin) term.cost += begin->cost;
        if (term.cost > kMaxCost) term.cost = kInfinity;
        if (term.cost != 0) set.terms[kept++] = term;
      }
      group.end = kept;
    }
    set.terms.resize(kept);
    const auto empty = [](const Group<N>& group) { return group.begin == group.end; };
    set.groups.erase(std::remove_if(set.groups.begin(), set.groups.end(), empty), set.groups.end());
    return set;
  }

 private:
  static bool before(const Term<N>& a, const Term<N>& b) {
    for (int k = 0; k < N - 1; ++k)
      if (a.choice[k] != b.choice[k]) return a.choice[k] < b.choice[k];
    return a.choice[N - 1] < b.choice[N - 1];
  }

  // Open addressing: this runs once per term, where std::unordered_map would dominate the build.
  int& slot(const Nodes& nodes) {
    std::uint64_t hash = 0;
    for (int node : nodes) hash = (hash + node) * 0x9e3779b97f4a7c15;
    for (std::size_t k = hash >> 32;; ++k) {
      int& group = slots_[k & (slots_.size() - 1)];
      if (group < 0) return group;
      bool same = true;
      for (int d = 0; d < N; ++d) same &= nodes_[group][d] == nodes[d];
      if (same) return group;
    }
  }

  int find_or_add(const Nodes& nodes) {
    int& group = slot(nodes);
    if (group >= 0) return group;
    const int added = group = static_cast<int>(nodes_.size());
    nodes_.push_back(nodes);
    size_.push_back(0);
    if (nodes_.size() * 8 > slots_.size()) {
      slots_.assign(slots_.size() * 2, -1);
      for (int g = 0; g <= added; ++g) slot(nodes_[g]) = g;
    }
    return added;
  }

  TermSet<N> grouped() {
    std::vector<int> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int a, int b) { return nodes_[a] < nodes_[b]; });
    TermSet<N> set;
    std::vector<std::size_t> next(order.size());
    std::size_t used = 0;
    for (int g : order) {
      Group<N> group{{}, used, used + size_[g]};
      std::copy_n(nodes_[g].begin(), N, group.node);
      set.groups.push_back(group);
      next[g] = std::exchange(used, group.end);
    }
    if (std::is_sorted(order.begin(), order.end()) &&
        std::is_sorted(group_of_.begin(), group_of_.end())) {
      set.terms = std::move(terms_);
    } else {
      set.terms.resize(used);
      for (std::size_t k = 0; k < used; ++k) set.terms[next[group_of_[k]]++] = terms_[k];
    }
    terms_ = std::vector<Term<N>>();
    group_of_ = std::vector<int>();
    return set;
  }

  // Stable, so that repeats add up in the order given.
  void sort(Term<N>* begin, Term<N>* end, const Group<N>& group, const Model& model) {
    if (std::is_sorted(begin, end, before)) return;
    std::ptrdiff_t buckets = 0;
    for (int node : group.node) buckets += model.count(node);
    if (buckets > 8 * (end - begin)) return std::stable_sort(begin, end, before);
    for (int d = N - 1; d >= 0; --d) {
      terms_.assign(begin, end);
      size_.assign(model.count(group.node[d]) + 1, 0);
      for (const Term<N>& term : terms_) ++size_[term.choice[d] + 1];
      std::partial_sum(size_.begin(), size_.end(), size_.begin());
      for (const Term<N>& term : terms_) begin[size_[term.choice[d]]++] = term;
    }
  }

  std::vector<Term<N>> terms_;
  std::vector<int> group_of_, size_, slots_ = std::vector<int>(256, -1);
  std::vector<Nodes> nodes_;
};

}  // namespace ugm
