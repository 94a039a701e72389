// One side of flows times distances: square matrices, one per layer, stored as the links between
// the nodes that any of them joins.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/pace.hpp"

namespace ugm {

// A matrix as a user gave it: all of its entries by rows, or `count` listed ones that add up.
struct Entries {
  std::string name;  // for messages
  const double* value;
  const std::int64_t *row = nullptr, *column = nullptr;  // in range
  std::int64_t count = -1;
  double sign = 1;  // of the network's entries
};

class Network {
 public:
  Network(int size, const std::vector<Entries>& matrices);

  int degree(int i) const { return static_cast<int>(first[i + 1] - first[i]); }
  std::size_t links() const { return neighbour.size(); }  // each is listed at both of its ends

  // The entries [i, j] and [j, i] of each layer in turn, for a link from i to j.
  const double* weights(std::size_t link) const { return &weights_[link * 2 * layers]; }
  const double* loops(int i) const { return &loops_[std::size_t{1} * i * layers]; }

  // The weights from i to j, or null if there is no link.
  const double* find(int i, int j) const {
    const int *row = neighbour.data() + first[i], count = degree(i);
    const int* end = row + std::min(count, j + 1);
    const int* found = std::lower_bound(row + std::max(0, j - (size - count)), end, j);
    return found != end && *found == j ? weights(found - neighbour.data()) : nullptr;
  }

  // Calls visit(i, j, entry) for the entries of a layer that are not zero.
  template <class Visit>
  void each_entry(int layer, Visit visit) const {
    for (int i = 0; i < size; ++i) {
      Pace::spend(2 * Work{degree(i)});
      if (loops(i)[layer] != 0) visit(i, i, loops(i)[layer]);
      for (std::size_t link = first[i]; link < first[i + 1]; ++link)
        if (const double entry = weights(link)[2 * layer]; entry != 0)
          visit(i, neighbour[link], entry);
    }
  }

  std::vector<double> dense(int layer) const;
  bool has_integer_entries() const;

  int size, layers;
  std::vector<std::size_t> first;  // node i's links are first[i] .. first[i + 1] - 1
  std::vector<int> neighbour;      // ascending
  std::vector<char> symmetric;     // per layer

 private:
  void connect(const std::vector<Entries>& matrices);

  std::vector<double> weights_, loops_;
};

}  // namespace ugm
