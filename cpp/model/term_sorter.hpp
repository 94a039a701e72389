// Brings one group's terms into the model's form: sorted, with repeats added up and zeros dropped.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/bits.hpp"
#include "model/model.hpp"

namespace ugm {

template <int N>
class TermSorter {
 public:
  explicit TermSorter(std::size_t all_terms) : max_cells_(std::max(all_terms, kSmallTable)) {}

  // Writes the result from `out` on, which must not lie after `begin`, and returns its end. Repeats
  // add up in the order given.
  Term<N>* tidy(const Model& model, const int (&nodes)[N], Term<N>* begin, Term<N>* end,
                Term<N>* out) {
    if (!std::is_sorted(begin, end, before)) {
      // A cell's number is the choices' bits, one after another.
      int width[N] = {};
      double cells = model.count(nodes[0]);
      for (int d = 1; d < N; ++d) {
        while (model.count(nodes[d]) > 1 << width[d]) ++width[d];
        cells *= 1 << width[d];
      }
      if (cells <= std::min<double>(max_cells_, kMaxCellsPerTerm * (end - begin)))
        return through_table(width, static_cast<std::size_t>(cells), begin, end, out);
      std::stable_sort(begin, end, before);
    }
    while (begin != end) {
      Term<N> term = *begin++;
      for (; begin != end && !before(term, *begin); ++begin)
        term.cost = sum_rounded_down(term.cost, begin->cost);
      out = write(term, out);
    }
    return out;
  }

 private:
  static constexpr std::size_t kSmallTable = 1 << 14;  // cells that any problem can afford
  static constexpr double kMaxCellsPerTerm = 2048;     // from here on, comparing is faster

  static bool before(const Term<N>& a, const Term<N>& b) {
    for (int d = 0; d < N - 1; ++d)
      if (a.choice[d] != b.choice[d]) return a.choice[d] < b.choice[d];
    return a.choice[N - 1] < b.choice[N - 1];
  }

  static Term<N>* write(Term<N> term, Term<N>* out) {
    if (term.cost > kMaxCost) term.cost = kInfinity;
    if (term.cost != 0) *out++ = term;
    return out;
  }

  Term<N>* through_table(const int (&width)[N], std::size_t cells, const Term<N>* begin,
                         const Term<N>* end, Term<N>* out) {
    const std::size_t words = (cells + 63) / 64;
    if (used_.size() < words) {
      used_.resize(words);
      table_.resize(64 * words);
    }
    for (const Term<N>* term = begin; term != end; ++term) {
      std::size_t cell = term->choice[0];
      for (int d = 1; d < N; ++d) cell = cell << width[d] | term->choice[d];
      table_[cell] = table_[cell] == 0 ? term->cost : sum_rounded_down(table_[cell], term->cost);
      used_[cell / 64] |= std::uint64_t{1} << cell % 64;
    }
    for (std::size_t word = 0; word < words; ++word)
      for (std::uint64_t bits = std::exchange(used_[word], 0); bits; bits &= bits - 1) {
        std::size_t cell = 64 * word + lowest_bit(bits);
        Term<N> term;
        term.cost = std::exchange(table_[cell], 0);
        for (int d = N - 1; d > 0; cell >>= width[d--])
          term.choice[d] = static_cast<int>(cell) & ((1 << width[d]) - 1);
        term.choice[0] = static_cast<int>(cell);
        out = write(term, out);
      }
    return out;
  }

  std::size_t max_cells_;
  std::vector<double> table_;        // all zero between groups
  std::vector<std::uint64_t> used_;  // a bit for each cell
};

}  // namespace ugm
