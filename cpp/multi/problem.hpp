// Several graphs, and the problems between pairs of them.
#pragma once

#include "core/budget.hpp"
#include "core/lists.hpp"
#include "model/networks.hpp"

namespace ugm::multi {

// The model's nodes are those of graph `one`, and its labels the nodes of graph `two`.
struct Pair {
  int one, two;
  const Model* model;
  // Whether a match that the model does not list is forbidden. If not, it costs as much as the
  // node's dearest option, and is part of no term.
  bool veto;
  // Networks that must be matched in full: the model as given. `model` then lets nodes stay out at
  // a high price, so that a search may pass through such states.
  const Model* full = nullptr;

  int other(int graph) const { return graph == one ? two : one; }
  bool lists(int node, int label) const {
    return label == kUnmatched || cost(node, label) < kInfinity;
  }
  double cost(int node, int label) const;  // of that assignment alone; infinite if it is unlisted
  // What an unlisted match of this node costs beyond leaving it unmatched.
  double surcharge(int node) const;
  double energy(Labeling labeling) const;
  double energy_apart() const;  // with no match at all
  double least_energy() const;  // a bound that takes one look at each cost
  Work scan_work() const;       // to look at each cost
};

// Roughly what one iteration of the solver takes, with the searches that go with it.
Work iteration_work(const Model& model);

// From 0 to count - 1.
inline std::vector<int> numbers(int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// Nodes are numbered through all graphs.
class MultiProblem {
 public:
  // The models' shapes must agree with `sizes`.
  MultiProblem(const std::vector<int>& sizes, std::vector<Pair> pairs);

  int graphs() const { return static_cast<int>(first_.size()) - 1; }
  int nodes() const { return first_.back(); }
  int first(int graph) const { return first_[graph]; }
  int size(int graph) const { return first_[graph + 1] - first_[graph]; }

  int pairs() const { return static_cast<int>(pairs_.size()); }
  const Pair& pair(int index) const { return pairs_[index]; }
  Lists<int>::Range pairs_of(int graph) const { return pairs_of_[graph]; }

 private:
  std::vector<int> first_{0};
  std::vector<Pair> pairs_;
  std::vector<std::shared_ptr<const Model>> priced_;  // for the pairs that are `full`
  Lists<int> pairs_of_;
};

}  // namespace ugm::multi
