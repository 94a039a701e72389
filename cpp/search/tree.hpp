// Branch and bound on any relaxation. It can be stopped and taken up again at any iteration.
#pragma once

#include "search/goal.hpp"
#include "search/scheduler.hpp"
#include "symmetry/symmetry.hpp"

namespace ugm {

// What a tree and the trees of its parts have in common.
struct TreeContext {
  const Labeling& hint;              // its restriction to a part is that part's first matching
  const Symmetry* symmetry;          // null if there is none
  std::size_t max_bytes;             // for the multipliers of waiting subproblems
  const Allowed* allowed = nullptr;  // if set, only these assignments may be in a matching
  bool listed = false;               // `Tree::list` may be called in the middle of a round
};

class Tree {
 public:
  // The root's multipliers and pruning may improve between calls, but not during one.
  Tree(std::shared_ptr<const Relaxation> root, const TreeContext& context, Precision precision,
       bool symmetric = false);
  ~Tree();

  // Searches only these subproblems, the last one first.
  void start_from(const std::vector<Subproblem>& subproblems, const Grid& grid);

  // The subproblems that are still open, each with its bound.
  using Listing = std::vector<std::pair<Subproblem, Total>>;
  Listing list() const;

  // Searches depth first, on this thread.
  void dive(Quota& quota);
  // One round on the scheduler's slots. Returns a better matching of some or all nodes, or no
  // assignments.
  std::vector<Assignment> advance(Scheduler& scheduler);
  // Waiting subproblems give up their multipliers, and start from the root's when their turn comes.
  void cool();

  bool finished() const { return frontier_.empty(); }
  Total bound() const;
  // An estimate, if there is one yet. All that goes on beside the tree is thought to grow with it,
  // and `spent` is the work of both so far.
  std::optional<double> work_left(Work spent) const;
  std::size_t bytes() const;

  Goal goal;

 private:
  struct Decision {
    Assignment assignment;
    bool take;
  };

  struct OpenSubproblem {
    std::vector<Decision> path;  // from the root
    Total bound = 0;
    bool symmetric = false;  // some symmetry may keep the path's assignments in place

    // For the estimate: the bound before rounding, as inherited and by now, and the work between.
    Total inherited = 0, reached = 0;
    Work work = 0;

    // What follows can be worked out again from the path.
    struct Warm {
      std::unique_ptr<Relaxation> relaxation;    // null once only parts are left
      std::vector<std::unique_ptr<Tree>> parts;  // split off and unsolved; the last is next
      Total rest = 0;                            // the bound of the relaxation and the other parts
      Matching solved;                           // the best matchings of the solved parts,
      Total unproven = 0;                        // how much lower they might be,
      Ties ties;                                 // and their rivals
    };
    std::unique_ptr<Warm> warm;

    std::size_t bytes() const;
    bool took() const { return !path.empty() && path.back().take; }
  };
  using Stack = std::vector<OpenSubproblem>;

  void explore(Stack& stack, Goal& aim, Quota& quota) const;
  // Each of these returns whether the subproblem is still open.
  bool iterate(Stack& stack, Goal& aim, Quota& quota) const;
  bool branch(Stack& stack, Goal& aim, Quota& quota) const;
  bool collect_part(OpenSubproblem& subproblem, Goal& aim) const;
  bool raise(OpenSubproblem& subproblem, Total bound, Goal& aim) const;

  static void record(OpenSubproblem& subproblem, bool closed, Goal& aim);
  void warm_up(OpenSubproblem& subproblem) const;
  void split(OpenSubproblem& subproblem, Goal& aim, Quota& quota) const;
  Tree& next_part(OpenSubproblem& subproblem, const Goal& aim) const;
  void offer(const OpenSubproblem& subproblem, std::optional<Matching> rest, Goal& aim) const;
  bool allows(const Matching& matching) const;
  static void list(const OpenSubproblem& subproblem, Listing& listing);

  std::vector<Stack> deal(int slots);
  void save_memory();

  std::shared_ptr<const Relaxation> root_;
  const TreeContext& context_;
  Stack frontier_;
  Listing dealt_;  // as they were when the running round began
};

}  // namespace ugm
