// The heuristics for one model, and what they share. It never changes, so threads may share it.
#pragma once

#include <functional>
#include <memory>

#include "alignment/local_search.hpp"
#include "alignment/soft_assignment.hpp"

namespace ugm::align {

// How a soft assignment is annealed.
struct Annealing {
  int steps;
  float hot;       // the first temperature
  float likeness;  // the first weight of the traits
  bool flat;       // on the flattened graphs
  bool warm;       // from the labeling, not from equal weights
};

class Aligner {
 public:
  // `graphs` are the model's under `fixed`.
  Aligner(Graphs graphs, const Model& model, const std::vector<std::pair<int, int>>& fixed,
          const AlignKernels& kernels, Budget& budget);

  // For all that needs rewards to be products: the graphs, or flattened ones.
  const Graphs& products(bool flat) const {
    return flat_ && (flat || graphs.overlap) ? *flat_ : graphs;
  }

  std::unique_ptr<LocalSearch> local_search(Random& random) const;

  Annealing first_annealing() const;
  Annealing random_annealing(Random& random) const;

  // All that is free, and whether a soft assignment of it fits in so many bytes.
  Piece whole() const { return {graphs.free_nodes, graphs.free_labels}; }
  bool whole_fits(double bytes) const;
  double step_work() const;  // of one step on it

  // Places the piece's nodes anew. `after_step` may round the weights so far.
  void anneal(Piece piece, const Annealing& annealing, Labeling& labeling, Team team,
              Random& random, const std::function<void(SoftAssignment&)>& after_step = {}) const;

  const Graphs graphs;
  const bool within;             // so that the beam search runs
  const bool dense;              // so that products get the tabu search
  const bool small;              // so that the local search needs no help
  const bool alike;              // the rewards are for laying like on like
  std::optional<Traits> traits;  // unless it is small

 private:
  const AlignKernels& kernels_;
  double candidates_;
  std::optional<Graphs> flat_;
};

}  // namespace ugm::align
