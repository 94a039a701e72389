// The cheapest ways to give one node of a matching another label. If that has an owner, the owner
// takes the node's old label, or its own best free one, or none.
#pragma once

#include "model/marginals.hpp"
#include "model/subproblem.hpp"
#include "solve/neighbours.hpp"

namespace ugm {

class Exchanges {
 public:
  struct Exchange {
    double estimate;  // of the change in energy; exact but for rounding and ternary terms
    Assignment move;
    Assignment answer{-1, kUnmatched};  // of another node, if one has to move

    std::vector<Assignment> moves() const {
      return answer.node < 0 ? std::vector{move} : std::vector{move, answer};
    }
  };

  // The labeling must keep the options' `fixed`, `forbidden` and `matches`, and so do the
  // exchanges.
  Exchanges(const Model& model, const Options& options, const Labeling& labeling, Budget& budget);

  // For making it, and asking for every node's.
  static double work(const Model& model);

  // The best for each of the node's `count` best other labels, in no order.
  std::vector<Exchange> best_for(int node, std::size_t count);
  // Exact. Infinite if the result breaks the options' `rule`.
  Sum change(const Exchange& exchange);

 private:
  struct Option {
    int label;
    double cost;
  };

  template <int N>
  void add_terms(const TermSet<N>& set);
  void find_retreats();
  template <class Visit>
  void each_option(int node, Visit visit);
  void price_label(int label);
  double cost_of(int node, int label) const;
  double pair_cost(int i, int s, int j, int t) const;
  bool permitted(const Exchange& exchange) const;

  const Model& model_;
  const Options& options_;
  Budget& budget_;
  Neighbours matching_;
  const Labeling& labeling_;
  const Allowed allowed_;
  int spare_down_, spare_up_;  // by how much the number of matches may fall, and rise
  std::vector<int> owner_;
  // Costs are those of one assignment with all its terms, while the other nodes stay.
  std::vector<double> cost_;               // per candidate, of a model of terms
  std::optional<Marginals> marginals_;     // of one with networks
  std::vector<double> row_, column_;       // from those: one node's per label, one label's per node
  std::vector<double> own_;                // per node
  std::vector<Option> retreat_;            // per node: its best free label
  std::vector<const Group<2>*> table_to_;  // per node: its table with the one that moves
};

}  // namespace ugm
