// One attempt to solve a model on one grid, and what an engine must offer to make it.
#pragma once

#include "costs/grid.hpp"
#include "model/transform.hpp"
#include "search/monitor.hpp"
#include "search/relaxation.hpp"

namespace ugm {

using ImproverFactory = std::function<std::unique_ptr<Improver>(std::uint64_t seed)>;

struct Task {
  const Model& model;
  const Grid& grid;
  const Options& options;
  Monitor& monitor;

  // Of a model with its terms written out.
  const CostStatistics* statistics = nullptr;
  const std::vector<double>* prices = nullptr;  // of the labels, to start from
  // An improver that knows the model's structure, and gets most of the heuristics' work.
  ImproverFactory specialist = {};
  // The model has the user's own costs, and has lost only what `fixed` and `forbidden` rule out.
  bool original = true;
};

// Of an attempt that has not closed the gap.
struct Outcome {
  bool stalled = false;  // another grid would not help
  // What matchings better than the incumbent may use, if that is less than everything.
  std::optional<Selection> survivors;
};

class Attempt {
 public:
  virtual ~Attempt() = default;

  // Goes on to the end. Or it stops with nothing, once it has a bound at the root and has done
  // about this much more work; then it can be called again.
  virtual std::optional<Outcome> run(Work work) = 0;
  virtual Total root_bound() const = 0;
};

struct Engine {
  const char* name;
  // The task must outlive the attempt. Its model must outlive the relaxation.
  std::unique_ptr<Attempt> (*start)(const Task& task);
  std::shared_ptr<Relaxation> (*relax)(const Task& task);
};

}  // namespace ugm
