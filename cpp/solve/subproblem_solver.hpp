// Solves many subproblems of one problem. They share one relaxation, so that most need only a few
// iterations on what pruning has left. One that proves hard gets a full solve.
#pragma once

#include "search/task.hpp"
#include "solve/neighbours.hpp"
#include "solve/solve.hpp"

namespace ugm {

// Assignments and labelings are the user's. Bounds hold for the matchings up to `wanted`, which
// must never rise from call to call, and are infinite if there is none.
class SubproblemSolver {
 public:
  // A subproblem with its own copy of the relaxation.
  class Scope {
   public:
    const Subproblem& subproblem() const { return subproblem_; }

   private:
    friend SubproblemSolver;

    Subproblem subproblem_;
    std::shared_ptr<Relaxation> relaxation_;  // null if there is none, or the scope is empty
    Total bound_ = 0;                         // of the last iteration; kNoMatching if it is empty
    std::vector<ReducedCost> alive_;          // then, sorted; or none, before the first
  };

  // The problem is the model under the options' rules. The monitor's gives only limits and scale.
  SubproblemSolver(const Model& model, const Options& options, Monitor& monitor, const Sum& wanted);

  Scope whole() const;
  Scope within(const Scope& outer, const Subproblem& subproblem) const;
  void take(Scope& scope, Assignment assignment) const;

  // Raises the scope's bound and prunes it, while that pays.
  void tighten(Scope& scope, const Sum& wanted);
  // Of the scope's matchings that lack the assignment, as of the last tightening.
  Sum bound_without(const Scope& scope, Assignment assignment) const;
  // A node that the relaxation would branch on, or -1. It must follow a tightening.
  int branching_node(const Scope& scope, const Sum& wanted) const;
  // Bans all that the last tightening has pruned.
  Subproblem survivors(const Scope& scope) const;

  // The best matching of the scope with none of the bans. The hint is any good matching.
  InnerResult minimise(const Scope& scope, const std::vector<Assignment>& bans, const Sum& wanted,
                       const Labeling& hint);

 private:
  void relax(const Sum& wanted);
  void restrict(Scope& scope, Assignment assignment, bool take) const;
  Sum energy_of(const Labeling& labeling);
  Assignment turned(Assignment assignment) const;
  Subproblem banning_all_but(std::vector<Assignment> kept) const;
  InnerResult minimise_by_label(const Scope& scope, int node, Sum wanted, const Labeling& hint);
  InnerResult search_tree(const Scope& scope, const Subproblem& subproblem,
                          const std::vector<Assignment>& bans, const Sum& wanted,
                          const Labeling& hint);
  InnerResult solve_in_full(const Subproblem& subproblem, const Subproblem& pruned,
                            const Sum& wanted, const Labeling& hint);

  const Model& model_;
  const Options options_;
  Monitor& monitor_;
  const Work tree_work_;
  const bool transposed_;           // the relaxation's nodes are the labels
  std::optional<Model> own_model_;  // the relaxation's, unless that is the same
  std::optional<Grid> grid_;
  std::shared_ptr<Relaxation> root_;
  const char* engine_ = nullptr;
  std::optional<Neighbours> reference_;  // the first matching that was found,
  Sum reference_energy_;                 // from which the others differ in few nodes
};

}  // namespace ugm
