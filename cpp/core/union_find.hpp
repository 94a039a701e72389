// Disjoint sets.
#pragma once

#include <numeric>
#include <vector>

namespace ugm {

class UnionFind {
 public:
  explicit UnionFind(int size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  int find(int a) {
    while (parent_[a] != a) a = parent_[a] = parent_[parent_[a]];
    return a;
  }

  void join(int a, int b) {
    a = find(a);
    parent_[a] = find(b);
  }

 private:
  std::vector<int> parent_;
};

}  // namespace ugm
