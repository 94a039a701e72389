// All that the search knows of a relaxation.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/budget.hpp"
#include "core/total.hpp"
#include "model/model.hpp"

namespace ugm {

// An assignment for each node of a relaxation, and their exact total on its grid.
struct Matching {
  std::vector<Assignment> assignments;
  Total total = 0;
};

struct ReducedCost {
  Assignment assignment;
  Total cost;  // a matching with this assignment costs at least the bound plus this
};

// A lower bound on a *subproblem*: the matchings that use only the assignments still alive. Every
// method is deterministic and reports its work to the budget, which may throw. Different objects,
// clones included, may be used on different threads at once, and so may the const methods of one.
class Relaxation {
 public:
  virtual ~Relaxation() = default;

  // The same subproblem with the same multipliers. Costs are shared, not copied.
  virtual std::unique_ptr<Relaxation> clone() const = 0;

  // One iteration towards a higher bound. It drops the assignments that no matching below `limit`
  // uses. Returns whether another iteration is likely to pay better than branching.
  virtual bool ascend(Total limit, Budget& budget) = 0;

  // As of the last iteration, no matching of the subproblem costs less. It may fall between
  // iterations.
  virtual Total bound() const = 0;

  // Every assignment that is alive, those of nodes with no other included.
  virtual std::vector<ReducedCost> reduced_costs() const = 0;

  // Keeps only the matchings with this assignment, or only those without. The assignment need not
  // be alive. `ascend` must follow before anything else but `restrict`, `split` and `clone`.
  virtual void restrict(Assignment assignment, bool take) = 0;

  // A matching near the relaxation's own solution; it need not lie in the subproblem. One that is
  // not below `cutoff` may be withheld, unless it is the subproblem's only one. A total of
  // kNoMatching says that the subproblem has none.
  virtual std::optional<Matching> round(Total cutoff, Budget& budget) const = 0;

  // The labeling's assignments for this relaxation's nodes, if it can tell their total.
  virtual std::optional<Matching> restriction(const Labeling&) const { return std::nullopt; }

  // The assignment to branch on, of a node that has another. Nothing if no node has.
  virtual std::optional<Assignment> branching_assignment(Total limit, Budget& budget) const = 0;

  // Gives up parts that share no cost and no label with the rest, which is all that it covers from
  // then on. Their totals and its own add up to the old one.
  virtual std::vector<std::unique_ptr<Relaxation>> split(Budget&) { return {}; }

  // Like `reduced_costs`, but it may work for a few iterations' time to raise them, and drops the
  // assignments that then reach the limit. It must follow `ascend`.
  virtual std::vector<ReducedCost> probe(Total /* limit */, Budget&) { return reduced_costs(); }

  // Sheds what is no longer alive, if that makes later iterations and clones cheaper.
  virtual void compact(Budget&) {}

  // What keeping it takes, with the costs that it may be the last to share.
  virtual std::size_t bytes() const = 0;
};

// A heuristic that is tied to one root relaxation, which it only reads.
class Improver {
 public:
  virtual ~Improver() = default;

  // One short attempt to beat `best`, which is empty while no matching is known.
  virtual std::optional<Labeling> step(const Labeling& best, Budget& budget) = 0;
};

}  // namespace ugm
