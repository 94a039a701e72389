// The two-sided relaxation, for pair terms of either sign. See docs/two-sided.md.
#pragma once

#include "two_sided/layout.hpp"
#include "two_sided/program.hpp"

namespace ugm::two_sided {

class TwoSided final : public Relaxation {
 public:
  // Whether it can represent a model.
  static bool covers(const Model& model) {
    return model.triples.groups.empty() && !model.koopmans && !model.cover_labels;
  }

  // The grid must be wide. Only the kernels need to outlive the call.
  TwoSided(const Model& model, const Survey& survey, const Grid& grid, const KernelSet& kernels,
           Budget& budget);

  std::unique_ptr<Relaxation> clone() const override { return std::make_unique<TwoSided>(*this); }
  bool ascend(Total limit, Budget& budget) override;
  Total bound() const override { return bound_; }
  std::vector<ReducedCost> reduced_costs() const override;
  void restrict(Pick pick, bool take) override;
  std::optional<Matching> round(Total cutoff, Budget& budget) const override;
  std::optional<Matching> restriction(const Labeling& labeling) const override;
  std::optional<Pick> branching_pick(Total limit, Budget& budget) const override;
  std::size_t bytes() const override;

  const Terms& terms() const { return *terms_; }
  const Region& region() const { return region_; }
  int open_nodes() const { return open_nodes_; }  // those with several picks alive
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
  Region region_;
  std::shared_ptr<const Layout> layout_;  // made when it is first needed
  double balance_ = 0;                    // 0 until the counting bound is known

  Total bound_ = kNoBound;
  Total best_bound_ = kNoBound;  // since the last restriction
  std::vector<Total> reduced_;   // per pick, in the program's units
  Choice guess_;    // in Terms: the counting bound's assignment, until there are amounts
  Work alive_ = 0;  // picks and rewards
  int open_nodes_ = 0;
  Work runs_ = 0, idle_runs_ = 0;
  bool restricted_ = false, empty_ = false;
  bool settled_ = false;  // `propagate` has seen every restriction
};

}  // namespace ugm::two_sided
