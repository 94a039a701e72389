// The problem of a move. Splitting the graphs into two sides cuts the cliques into rows, on the one
// side, and columns, on the other. Matching these anew is a plain problem for the solver: a row and
// a column pay what all their nodes pay.
#pragma once

#include "model/builder.hpp"
#include "multi/cliques.hpp"

namespace ugm::multi {

enum class Side : char { kRows, kColumns, kAbsent };  // an absent graph's nodes are all alone

class Cut {
 public:
  Cut(const MultiProblem& graphs, const Cliques& cliques, std::vector<Side> sides, Budget& budget);

  const std::vector<int>& crossing() const { return crossing_; }  // the pairs between the sides
  const Labeling& current() const { return current_; }            // each row's column

  // A row may keep its column, take one that the `suggested` matching of some pair gives it, or
  // take one of the `breadth` others that look best while all other rows stay.
  Model problem(const std::vector<Labeling>& suggested, int breadth, Projection& projection) const;

  Cliques joined(const Labeling& columns) const;

 private:
  struct Offer {
    int column;
    double cost;
  };
  struct Option {
    int row, column;
  };

  bool rows_are_nodes(const Pair& pair) const { return sides_[pair.one] == Side::kRows; }
  const int* parts(int graph) const { return part_.data() + graphs_.first(graph); }
  Option option(const Pair& pair, int node, int label) const;

  Lists<Offer> offers(const std::vector<Labeling>& suggested, bool all,
                      Projection& projection) const;
  Builder shortlist(const Lists<Offer>& offers, int breadth) const;
  void add_costs(const Pair& pair, Builder& builder, std::vector<int>& member) const;

  const MultiProblem& graphs_;
  const Cliques& cliques_;
  std::vector<Side> sides_;
  Budget& budget_;
  std::vector<int> part_;  // each node's row or column
  std::vector<int> crossing_;
  int rows_ = 0, columns_ = 0;
  Labeling current_;
};

}  // namespace ugm::multi
