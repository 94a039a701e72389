// A model with networks, as the heuristics see it. Every node takes a label, there are at least as
// many labels as nodes, and the costs are rewards:
//   value = sum of linear(i, p[i])
//         + half the sum over channels of flow[i, j] * distance[p[i], p[j]], or of their least
//         - the crowding of the nodes that have real labels, and that of the labels that are taken
#pragma once

#include "alignment/tuning.hpp"
#include "kernels/align_pass.hpp"
#include "model/networks.hpp"

namespace ugm::align {

template <class V>
struct Sparse {
  int size() const { return static_cast<int>(first.size()) - 1; }
  int degree(int row) const { return first[row + 1] - first[row]; }
  double places() const { return static_cast<double>(size()) * (size() - 1); }
  bool dense() const {
    return static_cast<double>(value.size()) > tuning::align::kDense * places();
  }
  SparseRows<V> rows() const { return {first.data(), column.data(), value.data()}; }

  template <class Visit>
  void each(int row, Visit visit) const {
    for (int k = first[row], end = first[row + 1]; k < end; ++k) visit(column[k], value[k]);
  }

  // For passes over the whole matrix, which Ctrl-C may end.
  template <class Visit>
  void each_value(Visit visit) const {
    for (int row = 0; row < size(); ++row) {
      Pace::spend(2 * Work{degree(row)});
      each(row, [&](int, V entry) { visit(entry); });
    }
  }

  void add(int to, V entry) {
    if (entry != 0) paced_push(column, to), paced_push(value, entry);
  }
  void end_row() { first.push_back(static_cast<int>(column.size())); }

  std::vector<int> first{0}, column;
  std::vector<V> value;
};

// Where each of `count` numbers is among the items, or `absent`.
inline std::vector<int> places(const std::vector<int>& items, int count, int absent = -1) {
  std::vector<int> place(count, absent);
  for (std::size_t k = 0; k < items.size(); ++k) place[items[k]] = static_cast<int>(k);
  return place;
}

// A layer with a symmetric matrix gives one channel. Any other gives two, each other's transposes.
struct Channel {
  Sparse<double> flow, distance;    // without diagonals
  int mirror;                       // the channel with the transposes
  double flow_size, distance_size;  // of a typical entry
};

// Some nodes, and at least as many labels that no other node has.
struct Piece {
  std::vector<int> nodes, labels;
};

class Graphs {
 public:
  // The model must outlive it, and `fixed` must be feasible. With `flat`, each entry is replaced by
  // its square root, so that many light links can outweigh a few heavy ones, and the rewards are
  // always products. The product of two roots is near the lesser entry where the two are alike.
  Graphs(const Model& model, const std::vector<std::pair<int, int>>& fixed, bool flat,
         Budget& budget);

  // A forbidden assignment costs more than its node's links can earn.
  double linear(int i, int s) const { return has_linear ? linear_part(i, s) : 0; }
  double reward(double flow, double distance) const {
    return overlap ? std::min(flow, distance) : flow * distance;
  }
  double value(const Labeling& labeling) const;
  double least_gain(double value) const {
    return tuning::align::kLeastGain * unit + tuning::align::kLeastRelativeGain * std::abs(value);
  }

  bool dense() const;  // any of the matrices is
  bool crowded() const { return !node_crowding.value.empty() || !label_crowding.value.empty(); }
  bool real(int label) const { return label < real_labels_; }

  // Between these labelings and the model's.
  Labeling to_model(const Labeling& labeling) const;
  Labeling from_model(const Labeling& labeling) const;

  int nodes, labels;
  std::vector<Channel> channels;
  Work flows = 0, distances = 0;  // the entries of all channels
  double unit = 1;                // a typical link's reward
  bool has_linear, weighted = false;
  const bool overlap;  // a link earns the lesser of two entries, which are never negative
  // The links' lone costs, where they differ between matchings. Both are symmetric.
  Sparse<double> node_crowding, label_crowding;

  Labeling seeds;  // kUnmatched for the free nodes
  std::vector<int> free_nodes, free_labels;

 private:
  void add_layer(const Network& flow, const Network& distance, int layer, bool flat,
                 Budget& budget);
  void add_overlaps(const Network& flow, const Network& distance, int layer, bool flat,
                    Budget& budget);
  void add_loops(const Network& flow, const Network& distance, int layer, bool flat);
  void add_channel(Sparse<double> flow, Sparse<double> distance, int mirror, Budget& budget);
  void fix(const std::vector<std::pair<int, int>>& fixed);
  double linear_part(int i, int s) const;

  const Model& model_;
  bool transposed_;  // the model's labels are the nodes
  int real_labels_;  // later ones stand for staying unmatched
  double penalty_ = 0;
  // For products, the loops of the layers that have both. Else the model prices them.
  std::vector<std::vector<double>> node_loops_, label_loops_;
  double loop_range_ = 0;
};

}  // namespace ugm::align
