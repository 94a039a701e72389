// Numbers lists of entries from 0 up, so that two lists get the same number just if they are equal.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/lists.hpp"
#include "symmetry/hash.hpp"

namespace ugm {

// A cost, as its bits, at some place in a table.
struct Entry {
  int row, column;
  std::uint64_t cost;

  bool operator==(const Entry& other) const {
    return row == other.row && column == other.column && cost == other.cost;
  }
  bool operator<(const Entry& other) const {
    return std::tie(row, column) < std::tie(other.row, other.column);
  }
};

class Catalogue {
 public:
  int number(const std::vector<Entry>& list) {
    if (last_ >= 0 && holds(last_, list)) return last_;
    Hash hash = 0;
    for (const Entry& entry : list)
      hash += hash_of(entry.cost, std::uint64_t(entry.row) << 32 | std::uint32_t(entry.column));
    for (Hash k = hash; (last_ = slot(k)) >= 0; ++k)
      if (lists_[last_].hash == hash && holds(last_, list)) return last_;
    lists_.push_back({entries_.size(), entries_.size() + list.size(), hash});
    entries_.insert(entries_.end(), list.begin(), list.end());
    last_ = size() - 1;
    if (2 * lists_.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), -1);
      for (int number = 0; number < last_; ++number) enter(number);
    }
    enter(last_);
    return last_;
  }

  int size() const { return static_cast<int>(lists_.size()); }
  Lists<Entry>::Range operator[](int number) const {
    return {entries_.data() + lists_[number].begin, entries_.data() + lists_[number].end};
  }

 private:
  struct List {
    std::size_t begin, end;
    Hash hash;
  };

  bool holds(int number, const std::vector<Entry>& list) const {
    const auto stored = (*this)[number];
    return std::equal(stored.begin(), stored.end(), list.begin(), list.end());
  }

  int& slot(Hash hash) { return slots_[hash & (slots_.size() - 1)]; }

  void enter(int number) {
    Hash k = lists_[number].hash;
    while (slot(k) >= 0) ++k;
    slot(k) = number;
  }

  std::vector<Entry> entries_;
  std::vector<List> lists_;
  std::vector<int> slots_ = std::vector<int>(32, -1);
  int last_ = -1;  // the same list often comes many times in a row
};

}  // namespace ugm
