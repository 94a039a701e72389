// Gathers terms in any order, and groups them by their nodes. A term that was expected goes
// straight to its place in the model; any other is put aside, which takes twice the memory.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/message.hpp"
#include "model/model.hpp"
#include "model/pace.hpp"
#include "model/term_sorter.hpp"

namespace ugm {

template <int N>
class TermCollector {
  struct Slice;

 public:
  using Nodes = std::array<int, N>;  // ascending

  // Each of the nodes to come lies below this. With few, their slices are found without a search.
  void limit_nodes(int count) {
    if (N == 2 && count <= kFewNodes) side_ = count;
  }

  bool empty() const { return slices_.empty(); }

  void expect(Nodes nodes, std::int64_t count) {
    if ((wanted_ += count) > kMaxTerms) reject("too many terms: the limit is ", kMaxTerms);
    slices_[slice_of(nodes)].wanted += static_cast<int>(count);
  }

  // Lays the groups out in order, each with room for its expected terms.
  void make_room() {
    if (wanted_ == static_cast<std::int64_t>(terms_.size())) return;
    std::vector<Term<N>> terms = paced_zeros<Term<N>>(wanted_);
    sort_slices();
    int begin = 0, old_begin = 0;
    for (int k : order_) {
      Slice& slice = slices_[k];
      const int used = slice.end > 0 ? slice.next - old_begin : 0;
      Pace::spend(20 + 4 * Work{used});
      std::copy_n(terms_.data() + old_begin, used, terms.data() + begin);
      old_begin = std::max(old_begin, slice.end);
      slice.next = begin + used;
      slice.end = begin += slice.wanted;
    }
    for (std::size_t k = 0; k < aside_.size(); ++k) {
      Pace::step(k, 10);
      terms[slices_[slice_of_aside_[k]].next++] = aside_[k];
    }
    terms_ = std::move(terms);
    aside_ = std::vector<Term<N>>();
    slice_of_aside_ = std::vector<int>();
  }

  // Room for terms whose nodes are not known yet.
  void reserve(std::size_t count) {
    aside_.reserve(count);
    slice_of_aside_.reserve(count);
  }

  void add(Nodes nodes, Term<N> term) {
    const int k = slice_of(nodes);
    if (Slice& slice = slices_[k]; slice.next < slice.end)
      terms_[slice.next++] = term;
    else
      put_aside(k, term);
  }

  // For a loop that adds many terms. It is valid until the collector itself is used again.
  class Cursor {
   public:
    explicit Cursor(TermCollector& all)
        : all_(all),
          terms_(all.terms_.data()),
          slices_(all.slices_.data()),
          square_(all.side_ > 0 ? all.slots_.data() : nullptr),
          side_(all.side_) {}

    // Returns false, and has done nothing, if the term was not expected.
    bool add(Nodes nodes, Term<N> term) {
      if (square_) {
        slice_ = square_[nodes[0] * side_ + nodes[1]];
      } else if (!same(nodes, last_)) {  // terms mostly come in runs
        slice_ = all_.slots_.empty() ? -1 : all_.slot(last_ = nodes);
      }
      if (slice_ < 0) return false;
      Slice& slice = slices_[slice_];
      if (slice.next >= slice.end) return false;
      terms_[slice.next++] = term;
      return true;
    }

   private:
    TermCollector& all_;
    Term<N>* terms_;
    Slice* slices_;
    const int* square_;
    int side_, slice_ = -1;
    Nodes last_{};
  };

  TermSet<N> finish(const Model& model) {
    make_room();
    slots_ = std::vector<int>();
    TermSet<N> set;
    set.groups.reserve(order_.size());
    TermSorter<N> sorter(terms_.size());
    Term<N>* const terms = terms_.data();
    std::size_t begin = 0, kept = 0;
    for (int k : order_) {
      const Slice& slice = slices_[k];
      Pace::spend(50 + 15 * static_cast<Work>(slice.next - begin));
      Group<N> group{{}, kept, kept};
      std::copy_n(slice.nodes.begin(), N, group.node);
      kept =
          sorter.tidy(model, group.node, terms + begin, terms + slice.next, terms + kept) - terms;
      if ((group.end = kept) > group.begin) set.groups.push_back(group);
      begin = slice.end;
    }
    terms_.resize(kept);
    if (2 * kept < terms_.capacity()) terms_.shrink_to_fit();
    set.terms = std::move(terms_);
    return set;
  }

 private:
  static constexpr int kFewNodes = 128, kFirstSlots = 256;

  // A group's part of `terms_`, which begins where the one before it ends.
  struct Slice {
    Nodes nodes;
    int wanted = 0, next = 0, end = 0;
  };

  static bool same(Nodes a, Nodes b) {
    bool all = true;
    for (int d = 0; d < N; ++d) all &= a[d] == b[d];
    return all;
  }

  // Open addressing: this runs for every term, where std::unordered_map would dominate the build.
  int& slot(Nodes nodes) {
    if (side_ > 0) return slots_[nodes[0] * side_ + nodes[1]];
    std::uint64_t hash = 0;
    for (int node : nodes) hash = (hash + node) * 0x9e3779b97f4a7c15;
    for (std::size_t k = hash >> 32;; ++k) {
      int& slice = slots_[k & (slots_.size() - 1)];
      if (slice < 0) return slice;
      if (same(slices_[slice].nodes, nodes)) return slice;
    }
  }

  int slice_of(Nodes nodes) {
    const int found = slots_.empty() ? -1 : slot(nodes);
    return found >= 0 ? found : new_slice(nodes);
  }

  [[gnu::noinline]] int new_slice(Nodes nodes) {
    if (slots_.empty()) slots_.assign(side_ > 0 ? side_ * side_ : kFirstSlots, -1);
    const int added = slot(nodes) = static_cast<int>(slices_.size());
    paced_push(slices_, {nodes});
    if (side_ == 0 && slices_.size() * 8 > slots_.size()) {
      slots_.assign(slots_.size() * 2, -1);
      for (int k = 0; k <= added; ++k) {
        Pace::step(k, 50);
        slot(slices_[k].nodes) = k;
      }
    }
    return added;
  }

  [[gnu::noinline]] void put_aside(int slice, Term<N> term) {
    if (++wanted_ > kMaxTerms) reject("too many terms: the limit is ", kMaxTerms);
    ++slices_[slice].wanted;
    paced_push(aside_, term);
    paced_push(slice_of_aside_, slice);
  }

  void sort_slices() {
    order_.resize(slices_.size());
    std::iota(order_.begin(), order_.end(), 0);
    paced_sort(order_, [&](int a, int b) { return slices_[a].nodes < slices_[b].nodes; });
  }

  std::vector<Term<N>> terms_, aside_;
  std::vector<Slice> slices_;
  std::vector<int> order_, slice_of_aside_, slots_;
  std::int64_t wanted_ = 0;
  int side_ = 0;  // of `slots_`, if that is a square table
};

}  // namespace ugm
