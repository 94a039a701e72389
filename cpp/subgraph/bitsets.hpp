// Sets of nodes as rows of bits, and rows whose changes can be undone.
#pragma once

#include <algorithm>
#include <bitset>
#include <vector>

#include "core/bits.hpp"
#include "core/random.hpp"

namespace ugm::subgraph {

using Word = std::uint64_t;

inline constexpr int words_for(int bits) { return (bits + 63) / 64; }
inline constexpr Word bit(int k) { return Word{1} << (k & 63); }
inline bool has(const Word* set, int k) { return set[k >> 6] & bit(k); }
inline void insert(Word* set, int k) { set[k >> 6] |= bit(k); }
inline void erase(Word* set, int k) { set[k >> 6] &= ~bit(k); }
// Inserts all that are below `count`.
inline void fill(Word* set, int count) {
  std::fill_n(set, count / 64, ~Word{0});
  if (count % 64 != 0) set[count / 64] |= bit(count) - 1;
}

#if defined(__GNUC__) && defined(__x86_64__) && !defined(__POPCNT__)
// Only the oldest of these processors lack the instruction, but for their sake no compiler uses it.
inline const bool kCountsBits = (__builtin_cpu_init(), __builtin_cpu_supports("popcnt"));

inline int count_bits(Word word) {
  if (__builtin_expect(!kCountsBits, 0)) return __builtin_popcountll(word);
  __asm__ volatile("popcnt %0, %0" : "+r"(word) : : "cc");
  return static_cast<int>(word);
}
#else
inline int count_bits(Word word) { return static_cast<int>(std::bitset<64>(word).count()); }
#endif

inline int count_bits(const Word* set, int words) {
  int count = 0;
  for (int k = 0; k < words; ++k) count += count_bits(set[k]);
  return count;
}

// Or -1.
inline int first_bit(const Word* set, int words) {
  for (int k = 0; k < words; ++k)
    if (set[k]) return 64 * k + lowest_bit(set[k]);
  return -1;
}

template <class Visit>
void each_bit(const Word* set, int words, Visit visit) {
  for (int k = 0; k < words; ++k)
    for (Word rest = set[k]; rest; rest &= rest - 1) visit(64 * k + lowest_bit(rest));
}

// The set must not be empty.
inline int random_bit(const Word* set, int words, Random& random) {
  int skipped = random.below(count_bits(set, words)), k = 0;
  while (count_bits(set[k]) <= skipped) skipped -= count_bits(set[k++]);
  Word rest = set[k];
  while (skipped-- > 0) rest &= rest - 1;
  return 64 * k + lowest_bit(rest);
}

class BitMatrix {
 public:
  BitMatrix() = default;
  BitMatrix(std::size_t rows, int columns) { assign(rows, columns); }

  void assign(std::size_t rows, int columns) {
    words_ = words_for(columns);
    cells_.assign(rows * words_, 0);
  }
  int words() const { return words_; }
  Word* operator[](std::size_t row) { return cells_.data() + row * words_; }
  const Word* operator[](std::size_t row) const { return cells_.data() + row * words_; }

 private:
  int words_ = 0;
  std::vector<Word> cells_;
};

// Remembers what words held before they were changed.
class Trail {
 public:
  void set(Word& word, Word value) {
    if (size_ == changes_.size()) changes_.resize(2 * size_ + 64);
    changes_[size_++] = {&word, word};
    word = value;
  }
  // Both return whether the set has changed.
  bool insert(Word* row, int k) { return !has(row, k) && (flip(row, k), true); }
  bool erase(Word* row, int k) { return has(row, k) && (flip(row, k), true); }

  std::size_t mark() const { return size_; }
  void undo_to(std::size_t mark) {
    for (std::size_t k = size_; k > mark; --k) *changes_[k - 1].word = changes_[k - 1].before;
    size_ = mark;
  }

 private:
  struct Change {
    Word* word;
    Word before;
  };

  void flip(Word* row, int k) { set(row[k >> 6], row[k >> 6] ^ bit(k)); }

  std::vector<Change> changes_;
  std::size_t size_ = 0;
};

}  // namespace ugm::subgraph
