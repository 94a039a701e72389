#include "dense_qap/relaxation.hpp"

#include <cassert>

#include "dense_qap/branching.hpp"
#include "dense_qap/dense_assignment.hpp"
#include "dense_qap/multipliers.hpp"
#include "dense_qap/tuning.hpp"

namespace ugm::dense_qap {
namespace {

using namespace tuning::dense_qap;

class DenseTwoSided final : public Relaxation {
 public:
  DenseTwoSided(std::shared_ptr<const Products> products, const QapKernels& kernels)
      : kernels_(kernels), rest_(std::move(products)) {}

  std::unique_ptr<Relaxation> clone() const override {
    return std::make_unique<DenseTwoSided>(*this);
  }

  bool ascend(Total limit, Budget& budget) override {
    if (!rest_.take_forced(budget)) return close();
    for (;;) {
      const Total before = bound_;
      const bool fresh = rest_.fresh;
      const int size = rest_.size;
      excess_.assign(rest_.unary.size(), 0);
      if (!fresh && !rest_.linear() && highest_ < limit)
        smooth_sweeps(rest_, kernels_, next_temperature(limit), excess_, budget);
      reduced_ = settled_costs(rest_, kernels_, budget);
      const Total least = assign(rest_, reduced_, label_of_, budget);
      if (least == kNoMatching) return close();
      bound_ = rest_.constant + least;
      highest_ = std::max(highest_, bound_);
      if (bound_ >= limit) return false;

      const Total gap = limit - bound_;
      rest_.each_alive([&](int, int, int place) {
        if (reduced_[place] >= gap) rest_.alive[place] = 0;
      });
      if (!rest_.take_forced(budget)) return close();
      if (rest_.size < size) continue;  // the results are for a remainder that is gone
      const bool pays =
          static_cast<double>(bound_ - before) > kPayingGain * static_cast<double>(gap);
      return !rest_.linear() && (fresh || pays);
    }
  }

  Total bound() const override { return bound_; }

  std::vector<ReducedCost> reduced_costs() const override {
    std::vector<ReducedCost> costs;
    if (bound_ == kNoMatching) return costs;
    for (Assignment assignment : rest_.taken) costs.push_back({assignment, 0});
    rest_.each_alive([&](int i, int s, int place) {
      costs.push_back({rest_.assignment(i, s), reduced_[place]});
    });
    return costs;
  }

  void restrict(Assignment assignment, bool take) override {
    rest_.restrict(assignment, take);
    age_ = 0;
  }

  std::optional<Matching> round(Total cutoff, Budget& budget) const override {
    if (bound_ == kNoMatching) return Matching{{}, kNoMatching};
    budget.spend(3 * Work{rest_.size} * rest_.size);
    const Total total = rest_.total(label_of_);
    assert(total >= bound_);
    if (total >= cutoff && rest_.size > 0) return std::nullopt;
    Matching matching{rest_.taken, total};
    for (int i = 0; i < rest_.size; ++i)
      matching.assignments.push_back(rest_.assignment(i, label_of_[i]));
    return matching;
  }

  std::optional<Assignment> branching_assignment(Total limit, Budget& budget) const override {
    if (rest_.size == 0 || bound_ == kNoMatching) return std::nullopt;
    budget.spend(5 * Work{rest_.size} * rest_.size);
    return choose_assignment(rest_, reduced_, excess_, limit - bound_);
  }

  std::size_t bytes() const override { return sizeof(*this) + rest_.bytes(); }

 private:
  bool close() {
    bound_ = kNoMatching;
    return false;
  }

  // The nearer the limit, the less the smoothing may hide. Long ascents cool further.
  float next_temperature(Total limit) {
    const float gap = static_cast<float>(limit - highest_) / static_cast<float>(rest_.size);
    const float spread = rest_.nodes.deviation * rest_.labels.deviation;
    const float cooling = std::max(1.f, static_cast<float>(++age_) / kHotIterations);
    return std::max(1.f, std::min(kHeatPerGap * gap, kHeatPerSpread * spread) / cooling);
  }

  const QapKernels& kernels_;
  Remainder rest_;
  Total bound_ = 0, highest_ = 0;  // of the last iteration, and of all in this subproblem
  std::vector<Total> reduced_;     // [i, s]
  std::vector<float> excess_;      // [i, s]
  std::vector<int> label_of_;      // the matching that attains the bound's linear costs
  int age_ = 0;                    // iterations since the last restriction
};

}  // namespace

std::unique_ptr<Relaxation> relax(std::shared_ptr<const Products> products,
                                  const KernelSet& kernels) {
  return std::make_unique<DenseTwoSided>(std::move(products), kernels.qap);
}

}  // namespace ugm::dense_qap
