// What a depth-first search needs of a way to propagate and bound. A matching has a whole value,
// and the highest is wanted: its nodes, its edges, or 1 for an embedding.
#pragma once

#include <functional>
#include <memory>

#include "core/budget.hpp"
#include "core/random.hpp"

namespace ugm::subgraph {

struct Step {
  static constexpr int kLeaf = -1;

  int bound;                     // on the value of all that lies below
  Assignment choice{kLeaf, -1};  // to take, and then to ban
};

inline constexpr Step kDeadEnd{-1};

class Space {
 public:
  virtual ~Space() = default;

  virtual void reset() = 0;  // nothing is taken or banned
  // Whether an assignment of a free node and a free label, not chosen by `next`, can be taken.
  virtual bool allows(Assignment assignment) = 0;
  virtual void take(Assignment assignment) = 0;
  virtual void undo() = 0;                      // the last `take`, and the bans since
  virtual bool ban(Assignment assignment) = 0;  // false if that changes nothing
  // Only values above `best` are of interest.
  virtual Step next(int best) = 0;
  // At a leaf, adds the assignments that followed from those that were taken.
  virtual void complete(Labeling&) const {}

  Work work = 0;
  Random* random = nullptr;  // if it is set, it varies the choices
};

// Makes spaces that share their tables, one for each thread.
struct Spaces {
  const char* name;
  std::function<std::unique_ptr<Space>()> make;
  double bytes;  // that each may come to need
};

}  // namespace ugm::subgraph
