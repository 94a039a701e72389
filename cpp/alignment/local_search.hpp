// What the two local searches have in common.
#pragma once

#include "alignment/graphs.hpp"

namespace ugm::align {

class LocalSearch {
 public:
  virtual ~LocalSearch() = default;

  // Begins a run. A higher `effort` makes it longer; at 0 it only descends.
  virtual void start_from(const Labeling& labeling, double effort, Budget& budget) = 0;
  // Takes one short step, unless the run is over.
  virtual bool advance(Budget& budget) = 0;

  // The run's best.
  virtual Labeling labeling() const = 0;
  virtual double value() const = 0;
  // Where it has ended.
  virtual Labeling last() const { return labeling(); }
};

}  // namespace ugm::align
