// A matching, and what changing a few of its nodes costs. It works on the costs as given.
#pragma once

#include "core/lists.hpp"
#include "model/networks.hpp"

namespace ugm {

class Neighbours {
 public:
  Neighbours(const Model& model, Labeling labeling, Budget& budget);

  const Model& model() const { return model_; }
  const Labeling& labeling() const { return labeling_; }
  int choice(int node) const { return choice_[node]; }  // among its candidates, or -1

  // The moves must leave no label taken twice. Infinite if they lead to a forbidden cost.
  Sum change(const std::vector<Assignment>& moves);
  void apply(const std::vector<Assignment>& moves);

  // Calls visit(other) for the nodes that share a term with this one, some more than once.
  template <class Visit>
  void each_neighbour(int node, Visit visit) const {
    for (const Group<2>* group : pairs_of[node]) visit(group->node[group->node[0] == node]);
    for (const Group<3>* group : triples_of_[node])
      for (int other : group->node) visit(other);
    if (!model_.networks) return;
    const Network& flow = model_.networks->flow;
    for (std::size_t link = flow.first[node]; link < flow.first[node + 1]; ++link)
      visit(flow.neighbour[link]);
  }

  const Lists<const Group<2>*> pairs_of;

 private:
  Sum paid_by(const std::vector<Assignment>& moves);

  const Model& model_;
  Budget& budget_;
  Labeling labeling_;
  std::vector<int> choice_;
  std::vector<int> holder_;  // per label, if links between labels cost something alone
  Lists<const Group<3>*> triples_of_;
  std::vector<char> counted_;  // per node, while costs are added up
};

}  // namespace ugm
