// The two-sided relaxation, for pair terms of either sign. See docs/two-sided.md.
#pragma once

#include "two_sided/layout.hpp"
#include "two_sided/program.hpp"

namespace ugm::two_sided {

class TwoSided final : public Relaxation {
 public:
  // The grid must be wide. Only the kernels need to outlive the call.
  TwoSided(const Model& model, const CostStatistics& statistics, const Grid& grid,
           const KernelSet& kernels, Budget& budget);

  std::unique_ptr<Relaxation> clone() const override { return std::make_unique<TwoSided>(*this); }
  bool ascend(Total limit, Budget& budget) override;
  Total bound() const override { return bound_; }
  std::vector<ReducedCost> reduced_costs() const override;
  void restrict(Assignment assignment, bool take) override;
  std::optional<Matching> round(Total cutoff, Budget& budget) const override;
  std::optional<Matching> restriction(const Labeling& labeling) const override;
  std::optional<Assignment> branching_assignment(Total limit, Budget& budget) const override;
  std::size_t bytes() const override;

  const Terms& terms() const { return *terms_; }
  const Subprogram& subprogram() const { return subprogram_; }
  int undecided_nodes() const { return undecided_nodes_; }  // those with several assignments alive
  Work runs() const { return runs_; }

 private:
  bool propagate(Budget& budget);
  void compact_if_it_pays(Budget& budget);
  void run(Budget& budget);
  bool prove(Total limit, Budget& budget);
  bool close();
  bool worth_another_run(Total limit, Work was_alive);
  Choice only_matching() const;

  std::shared_ptr<const Terms> terms_;
  const SaddleKernels* kernels_;
  Subprogram subprogram_;
  std::shared_ptr<const Layout> layout_;  // made when it is first needed
  double balance_ = 0;                    // 0 until the counting bound is known

  Total bound_ = kNoBound;
  Total best_bound_ = kNoBound;  // since the last restriction
  std::vector<Total> reduced_;   // per assignment, in the program's units
  Choice guess_;    // in Terms: the counting bound's assignment, until there are primal values
  Work alive_ = 0;  // assignments and rewards
  int undecided_nodes_ = 0;
  Work runs_ = 0, idle_runs_ = 0;
  bool restricted_ = false, empty_ = false;
  bool settled_ = false;  // `propagate` has seen every restriction
};

}  // namespace ugm::two_sided
