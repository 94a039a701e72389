// What else is good: the next best matchings, and how sure each node's label is.
#pragma once

#include "solve/solve.hpp"
#include "symmetry/symmetry.hpp"

namespace ugm {

// Symmetries under which only one of each set of matchings is to be listed.
class Equivalence {
 public:
  virtual ~Equivalence() = default;
  virtual const Symmetry& symmetry() const = 0;
  // Whether no symmetry turns it into a matching that this has been asked about before.
  virtual bool is_new(const Labeling& labeling, Budget& budget) = 0;
};

struct Matchings {
  std::vector<Labeling> labels;
  std::vector<double> energies;  // rising
  Sum lower_bound;               // on all the others
  Status status;                 // kOptimal if none is missing
  Stats stats;
};

// The `count` best matchings, of those that are at most `within` above the optimum.
Matchings best_matchings(const Model& model, const Options& options, std::size_t count,
                         double within, Equivalence* equivalence = nullptr);

// A node's margin is how much dearer than `labels` the best matching is that gives it another
// label.
struct Margins {
  Labeling labels;
  double energy;
  std::vector<double> lower, upper;
  // For each node, `count` other labels. Each comes with how much dearer some matching with it is,
  // which is infinite where there are no more.
  std::vector<int> alternatives;
  std::vector<double> extra;
  Status status;  // kOptimal if every margin is proven
  Stats stats;
};

// Of these labels, or else of the best matching.
Margins margins(const Model& model, const Options& options, const std::optional<Labeling>& labels,
                std::size_t count);

// Searches for the optimum, but leaves time for exchanges. The monitor then has what is left of the
// time, and the default work anew.
Status search_before_exchanges(const Model& model, const Options& options, Monitor& monitor);

}  // namespace ugm
