// Local search for sparse networks, and for overlaps. A visit to a node evaluates all swaps that
// could gain a link, in time that follows the links two steps around it, and keeps no table.
#pragma once

#include "alignment/local_search.hpp"
#include "core/random.hpp"

namespace ugm::align {

class Swaps final : public LocalSearch {
 public:
  Swaps(const Graphs& graphs, Random& random);

  // A run cools from a random temperature, and then descends.
  void start_from(const Labeling& labeling, double effort, Budget& budget) override;
  bool advance(Budget& budget) override;
  Labeling labeling() const override { return best_; }
  double value() const override { return best_value_; }
  Labeling last() const override { return label_; }

 private:
  static constexpr int kNobody = -1, kSeeded = -2;

  // Whether a node and its label both have a link that earns less than it might.
  bool lacks(int i) const;
  // Draws one of the node's swaps by their rewards. At 0 it is the best, if that loses nothing.
  Work visit(int i, double temperature);
  Work evaluate_swaps(int i);
  template <class Reward>
  Work evaluate_swaps(int i, Reward reward);
  Work add_crowding(int i);
  Work swap(int i, int t);
  Work account(int i, double sign);
  void touch(int t) {
    touched_[touched_count_] = t;
    touched_count_ += std::exchange(seen_[t], true) ? 0 : 1;
  }

  const Graphs& graphs_;
  Random& random_;
  Labeling label_, best_;
  std::vector<int> owner_, order_;
  std::vector<int> by_limit_;  // the free nodes, the lightest first
  std::vector<int> holder_;    // like owner_, but with the seeds
  double value_ = 0, best_value_ = 0, swept_value_ = 0;
  double temperature_ = 0, cooling_ = 0;
  int warm_sweeps_ = 0;                           // that are left
  std::size_t next_ = 0;                          // in `order_`
  std::vector<double> earned_;                    // by each node's links
  std::vector<double> node_limit_, label_limit_;  // the most that they can earn
  std::vector<double> node_load_, label_load_;    // the crowding that each would pay
  std::vector<double> gain_, row_;                // per label; zero between visits
  std::vector<int> touched_;
  std::vector<std::uint16_t> seen_;
  int touched_count_ = 0;
};

}  // namespace ugm::align
