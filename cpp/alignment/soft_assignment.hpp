// Annealed soft assignment (Gold and Rangarajan 1996) of some nodes to some labels, while the other
// nodes stay where they are. See docs/searches.md.
#pragma once

#include "alignment/crowding.hpp"
#include "alignment/team.hpp"
#include "alignment/traits.hpp"
#include "core/buffer.hpp"
#include "core/random.hpp"

namespace ugm::align {

class SoftAssignment {
 public:
  // `labeling` places the nodes outside the piece; those at kUnmatched count for nothing. The
  // links to them earn as in `outer`, whose rewards need not be products.
  SoftAssignment(const Graphs& graphs, const Graphs& outer, const Traits& traits, Piece piece,
                 const Labeling& labeling, const AlignKernels& kernels, Team team, Random& random);

  // All in typical links' rewards.
  struct Step {
    float temperature;
    float share;     // of the step in the running mean
    float pull;      // rewards each weight for its own size
    float likeness;  // the cost of a unit of difference in the traits
  };

  // One of these comes first. The labeling must keep the piece's nodes on its labels.
  void start_evenly(float temperature, float likeness);
  void start_from(const Labeling& labeling, float temperature);
  void step(Step step);
  // Gives each node of the piece its heaviest label that is left, the surest nodes first.
  void round(Labeling& labeling);

 private:
  struct Matrices {
    Sparse<float> flow, distance;
  };

  void cut_out(const Graphs& graphs);
  void gather_linear(const Graphs& graphs, const Labeling& labeling, double unit);
  void balance(float temperature);
  void settle_crowding(float temperature);
  void find_prices(float temperature);
  void multiply(float share, float pull, float likeness);
  SoftPass pass();
  // Calls job(block, row) for each row.
  template <class Job>
  void each_row(Work work, Job job);

  Piece piece_;
  const AlignKernels& kernels_;
  Team team_;
  Random& random_;
  int nodes_, labels_;
  int weighed_;  // rows: the nodes, and one that holds the unused labels if there are any
  std::size_t rows_, stride_;
  Work cells_;
  int block_;  // rows per job
  std::vector<int> place_of_label_;
  std::vector<Matrices> channels_;
  Buffer<float> score_, weight_, carried_, linear_, price_, scale_, sums_, noise_, traits_;
  const std::vector<Trait>& node_traits_;
  std::vector<float> factor_;
  std::optional<Crowding> crowding_;
};

}  // namespace ugm::align
