// Robust tabu search (Taillard 1991), the local search for products of dense networks. It keeps the
// reward of every swap in a table, so a move takes n^2 steps on vectors.
#pragma once

#include "alignment/local_search.hpp"
#include "core/buffer.hpp"
#include "core/random.hpp"

namespace ugm::align {

// The free nodes and labels are numbered from 0 here. Further nodes, without links, hold the labels
// that are left over.
class Tabu final : public LocalSearch {
 public:
  Tabu(const Graphs& graphs, const AlignKernels& kernels, Random& random);

  // The tables are made afresh, so their rounding cannot build up.
  void start_from(const Labeling& labeling, double effort, Budget& budget) override;
  bool advance(Budget& budget) override;
  Labeling labeling() const override;
  double value() const override { return best_value_; }

 private:
  // A swap that would take both nodes back to labels that they have left lately.
  struct Banned {
    int i, j;
    std::int64_t until;
    double link;  // what the link between them adds to the swap's reward
  };
  // A node's row of flows and a label's of distances, for each channel.
  struct Rows {
    double *flow, *distance;
  };

  Rows rows(int role);
  void unpack(int node, int label, Rows out) const;
  void fill_earnings(const Labeling& labeling, Budget& budget);
  double reward(int i, int j, double link) const;
  void evaluate_swaps(int i, Rows own, int other);
  void swap(int i, int j);

  const Graphs& graphs_;
  const AlignKernels& kernels_;
  Random& random_;
  int nodes_, labels_, channels_;
  std::size_t stride_;
  std::vector<int> place_of_node_, place_of_label_;  // `labels_` for those that are fixed
  std::vector<int> mirror_;                          // of each channel
  std::vector<int> label_, best_;
  double value_ = 0, best_value_ = 0;
  std::int64_t moves_ = 0, last_gain_ = 0, patience_ = 0;
  Buffer<double> earning_;  // [i, s]: what node i would earn at label s, the others staying
  Buffer<double> reward_;   // [i, j] for i < j: of their swap; minus infinity if it is banned
  Buffer<double> rows_;
  std::vector<double> earned_, highest_;
  std::vector<std::int64_t> until_;  // [i, s]: the last move at which going back there is tabu
  std::vector<Banned> banned_;
};

}  // namespace ugm::align
