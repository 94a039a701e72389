// All that the search knows of a relaxation.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/budget.hpp"
#include "core/total.hpp"
#include "model/model.hpp"

namespace ugm {

// A pick for each node of a relaxation, and their exact total on its grid.
struct Matching {
  std::vector<Pick> picks;
  Total total = 0;
};

struct ReducedCost {
  Pick pick;
  Total cost;  // a matching with this pick costs at least the bound plus this
};

// A lower bound on a *region*: the matchings that use only the picks still alive. Every method is
// deterministic and reports its work to the budget, which may throw. Different objects, clones
// included, may be used on different threads at once, and so may the const methods of one.
class Relaxation {
 public:
  virtual ~Relaxation() = default;

  // The same region with the same multipliers. Costs are shared, not copied.
  virtual std::unique_ptr<Relaxation> clone() const = 0;

  // One iteration towards a higher bound. It drops the picks that no matching below `limit` uses.
  // Returns whether another iteration is likely to pay better than branching.
  virtual bool ascend(Total limit, Budget& budget) = 0;

  // As of the last iteration, no matching of the region costs less. It may fall between iterations.
  virtual Total bound() const = 0;

  // Every pick that is alive, those of nodes with no other included.
  virtual std::vector<ReducedCost> reduced_costs() const = 0;

  // Keeps only the matchings with this pick, or only those without. The pick need not be alive.
  // `ascend` must follow before anything else but `restrict`, `split` and `clone`.
  virtual void restrict(Pick pick, bool take) = 0;

  // A matching near the relaxation's own solution; it need not lie in the region. One that is not
  // below `cutoff` may be withheld, unless it is the region's only one. A total of kNoMatching says
  // that the region has none.
  virtual std::optional<Matching> round(Total cutoff, Budget& budget) const = 0;

  // The labeling's picks for this relaxation's nodes, if it can tell their total.
  virtual std::optional<Matching> restriction(const Labeling&) const { return std::nullopt; }

  // The pick to branch on, of a node that has another. Nothing if no node has.
  virtual std::optional<Pick> branching_pick(Total limit, Budget& budget) const = 0;

  // Gives up parts that share no cost and no label with the rest, which is all that it covers from
  // then on. Their totals and its own add up to the old one.
  virtual std::vector<std::unique_ptr<Relaxation>> split(Budget&) { return {}; }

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
