#include "semidefinite/relaxation.hpp"

#include <cmath>

#include "semidefinite/branching.hpp"
#include "semidefinite/splitting.hpp"
#include "semidefinite/tuning.hpp"

namespace ugm::semidefinite {
namespace {

using namespace tuning::semidefinite;

class Semidefinite final : public Relaxation {
 public:
  Semidefinite(std::shared_ptr<const Lifted> lifted, std::shared_ptr<const LinearAlgebra> routines)
      : routines_(std::move(routines)),
        rest_(std::move(lifted)),
        estimates_(rest_.lifted().size()) {}

  std::unique_ptr<Relaxation> clone() const override {
    return std::make_unique<Semidefinite>(*this);
  }

  bool ascend(Total limit, Budget& budget) override {
    if (!prune(limit, budget)) return false;
    if (banning_ && choose_variable(rest_, estimates_, line_) == kNone) banning_ = false;
    if (banning_ && trend_.empty() && banned_ < kBannedMass) return false;

    const Algebra algebra(*routines_, budget);
    if (rest_.rows() <= kFewRows) {
      take_bound({Matrix(rest_.rows(), 1, 0), Matrix(rest_.rows(), rest_.lines, 0)}, algebra);
      prune(limit, budget);
      return false;
    }
    if (!start_) first_spread_ = rest_.spread(budget);
    Splitting splitting = start_ ? Splitting(rest_, algebra, start_->iterate, start_->rest)
                                 : Splitting(rest_, algebra);
    const int steps = steps_to_go(limit);
    for (int k = 0; k < steps; ++k)
      if (!splitting.step()) return start_again();
    const std::vector<float> marginals = splitting.marginals(), curvatures = splitting.curvatures();
    for (std::size_t k = 0; k < rest_.free.size(); ++k) {
      estimates_[rest_.free[k]].marginal = marginals[k];
      estimates_[rest_.free[k]].curvature = curvatures[k];
    }
    const Total found = take_bound(splitting.dual(), algebra);
    trend_.push_back({steps + (trend_.empty() ? 0 : trend_.back().steps), found});
    if (bound_ >= limit) return false;

    const bool rising = is_rising(limit);
    if (!rising && rest_.spread(budget) < first_spread_ / kAfreshBelow) return start_again();
    if (splitting.age() >= (rising ? kRescaleEvery : kRescaleAfter)) splitting.rescale();
    start_ = std::make_shared<const Start>(Start{rest_, splitting.iterate()});
    if (!rising) banned_ = 0;
    if (!rising && !banning_) line_ = choose_line(rest_, estimates_);
    return prune(limit, budget) && rising;
  }

  Total bound() const override { return bound_; }

  std::vector<ReducedCost> reduced_costs() const override {
    std::vector<ReducedCost> costs;
    const Lifted& lifted = rest_.lifted();
    for (int a = 0; a < lifted.first.back() && bound_ < kNoMatching; ++a) {
      if (rest_.is_taken(a)) costs.push_back({lifted.assignment(a), 0});
      if (rest_.is_free(a)) costs.push_back({lifted.assignment(a), estimates_[a].reduced});
    }
    return costs;
  }

  void restrict(Assignment assignment, bool take) override {
    const int variable = rest_.lifted().variable(assignment);
    if (!take && variable != kNone && rest_.is_free(variable))
      banned_ += estimates_[variable].marginal;
    take ? rest_.take(variable) : rest_.kill(variable);
    if (take) line_ = kNone, restarted_ = false;
    banning_ = line_ != kNone;
    trend_.clear();
  }

  std::optional<Matching> round(Total, Budget& budget) const override {
    if (bound_ == kNoMatching) return Matching{{}, kNoMatching};
    std::vector<Total> costs;
    for (int a : rest_.free) costs.push_back(-static_cast<Total>(0x1p20f * estimates_[a].marginal));
    const std::optional<Remainder::Assigned> assigned = rest_.assign(costs, budget);
    if (!assigned) return Matching{{}, kNoMatching};
    const Lifted& lifted = rest_.lifted();
    Matching matching{{}, lifted.constant};
    for (int a : assigned->variables) {
      matching.assignments.push_back(lifted.assignment(a));
      for (int b : assigned->variables) {
        if (lifted.row(a)[b] >= lifted.conflict) return std::nullopt;
        if (b <= a) matching.total += lifted.row(a)[b];
      }
    }
    return matching;
  }

  std::optional<Assignment> branching_assignment(Total, Budget&) const override {
    if (bound_ == kNoMatching || rest_.free.empty()) return std::nullopt;
    int variable = line_ == kNone ? kNone : choose_variable(rest_, estimates_, line_);
    if (variable == kNone)
      variable = choose_variable(rest_, estimates_, choose_line(rest_, estimates_));
    return rest_.lifted().assignment(variable);
  }

  std::size_t bytes() const override {
    return 100 * estimates_.size() + (start_ ? start_->iterate.bytes() : 0);
  }

 private:
  struct Start {
    Remainder rest;
    Iterate iterate;
  };
  struct Point {
    int steps;
    Total bound;
  };

  // Drops what cannot be below the limit. Returns whether a choice is left.
  bool prune(Total limit, Budget& budget) {
    for (int a : rest_.free)
      if (rest_.is_free(a) && bound_ < limit && estimates_[a].reduced >= limit - bound_)
        rest_.kill(a);
    if (!rest_.take_forced(budget))
      bound_ = kNoMatching;
    else if (rest_.free.empty())
      bound_ = std::max(bound_, rest_.constant);
    return bound_ < limit && !rest_.free.empty();
  }

  // The floats have diverged, or the heavy costs are gone that they were fitted to.
  bool start_again() {
    const bool again = start_ && !std::exchange(restarted_, true);
    start_.reset();
    trend_.clear();
    line_ = kNone;
    banning_ = false;
    return again;
  }

  Total take_bound(const Dual& dual, const Algebra& algebra) {
    const DualBound found = bound_from(dual, rest_, algebra);
    if (found.total >= bound_)
      for (std::size_t k = 0; k < found.reduced.size(); ++k)
        estimates_[rest_.free[k]].reduced = found.reduced[k];
    bound_ = std::max(bound_, found.total);
    return found.total;
  }

  // The pace only falls, so the limit is seldom reached before so many.
  int steps_to_go(Total limit) const {
    if (trend_.empty()) return kFirstSteps;
    if (trend_.size() == 1) return (kFewestSteps + kFirstSteps) / 2;
    const Point &last = trend_.back(), &before = trend_[trend_.size() - 2];
    const double steps = static_cast<double>(limit - last.bound) * (last.steps - before.steps) /
                         static_cast<double>(std::max<Total>(1, last.bound - before.bound));
    return static_cast<int>(std::clamp<double>(steps + 1, kFewestSteps, kMostSteps));
  }

  // Whether the bound would reach the limit soon, at its late pace.
  bool is_rising(Total limit) const {
    const int steps = trend_.back().steps;
    if (steps < (banning_ ? kLeastBanSteps : kLeastSteps)) return true;
    Total best = kNoBound, earlier = kNoBound;
    int since = 0;
    for (const Point& point : trend_) {
      best = std::max(best, point.bound);
      if (point.steps <= steps * kWindow || earlier == kNoBound)
        earlier = best, since = point.steps;
    }
    const double pace = static_cast<double>(best - earlier) / (steps - since);
    return pace * (banning_ ? kBanHorizon : kHorizon) > static_cast<double>(limit - best);
  }

  std::shared_ptr<const LinearAlgebra> routines_;
  Remainder rest_;
  std::shared_ptr<const Start> start_;
  Total bound_ = 0, first_spread_ = 0;  // the latter when the floats started from nothing
  std::vector<Estimate> estimates_;
  std::vector<Point> trend_;  // since the last restriction
  // Branching stays on one line, until a variable is taken.
  int line_ = kNone;
  bool banning_ = false, restarted_ = false;
  float banned_ = 0;  // the marginals that have been banned since the last ascent
};

}  // namespace

std::unique_ptr<Relaxation> relax(std::shared_ptr<const Lifted> lifted,
                                  std::shared_ptr<const LinearAlgebra> routines) {
  return std::make_unique<Semidefinite>(std::move(lifted), std::move(routines));
}

}  // namespace ugm::semidefinite
