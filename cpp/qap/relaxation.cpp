#include "qap/relaxation.hpp"

#include <cassert>

#include "core/tuning.hpp"
#include "qap/dense_assignment.hpp"

namespace ugm::qap {
namespace {

using namespace tuning::qap;

class DenseTwoSided final : public Relaxation {
 public:
  DenseTwoSided(std::shared_ptr<const Products> products, const QapKernels& kernels)
      : kernels_(kernels), rest_(std::move(products)) {}

  std::unique_ptr<Relaxation> clone() const override {
    return std::make_unique<DenseTwoSided>(*this);
  }

  bool ascend(Total limit, Budget& budget) override {
    if (!rest_.take_forced(budget)) return close();
    const Total before = bound_;
    const bool fresh = rest_.fresh;
    if (!fresh && !rest_.linear() && highest_ < limit) smooth(limit, budget);
    if (!settle(budget)) return close();
    highest_ = std::max(highest_, bound_);
    if (bound_ >= limit || rest_.size == 0) return false;
    prune(limit);
    const int size = rest_.size;
    if (!rest_.take_forced(budget)) return close();
    if (rest_.size < size) return ascend(limit, budget);
    if (rest_.linear()) return false;
    return fresh ||
           static_cast<double>(bound_ - before) > kPayingGain * static_cast<double>(limit - bound_);
  }

  Total bound() const override { return bound_; }

  std::vector<ReducedCost> reduced_costs() const override {
    std::vector<ReducedCost> costs;
    if (bound_ == kNoMatching) return costs;
    for (Pick pick : rest_.taken) costs.push_back({pick, 0});
    each_alive(
        [&](int i, int s, int place) { costs.push_back({rest_.pick(i, s), reduced_[place]}); });
    return costs;
  }

  void restrict(Pick pick, bool take) override {
    rest_.restrict(pick, take);
    age_ = 0;
  }

  std::optional<Matching> round(Total cutoff, Budget& budget) const override {
    if (bound_ == kNoMatching) return Matching{{}, kNoMatching};
    budget.spend(3 * Work{rest_.size} * rest_.size);
    const Total total = rest_.total(label_of_);
    assert(total >= bound_);
    if (total >= cutoff && rest_.size > 0) return std::nullopt;
    Matching matching{rest_.taken, total};
    for (int i = 0; i < rest_.size; ++i) matching.picks.push_back(rest_.pick(i, label_of_[i]));
    return matching;
  }

  // Of the node or label whose picks leave the least to search, the one with the largest share.
  std::optional<Pick> branching_pick(Total limit, Budget& budget) const override {
    const int size = rest_.size;
    if (size == 0 || bound_ == kNoMatching) return std::nullopt;
    budget.spend(5 * Work{size} * size);
    const std::vector<float>&flows = rest_.nodes.tangle, &distances = rest_.labels.tangle;
    const float usual = mean(flows) * mean(distances);
    const float per_tangle = usual > 0 ? kTangleWeight / usual : 0;
    const auto gap = static_cast<float>(std::max<Total>(1, limit - bound_));
    float effort[2 * kMaxQapSize] = {};  // of the nodes, and then of the labels
    each_alive([&](int i, int s, int place) {
      const float left = std::max(0.f, 1 - static_cast<float>(reduced_[place]) / gap);
      const float estimate = left * decay(per_tangle * flows[i] * distances[s]);
      effort[i] += estimate;
      effort[size + s] += estimate;
    });
    const auto line = std::min_element(effort, effort + 2 * size) - effort;
    std::optional<Pick> pick;
    float least = 0;
    each_alive([&](int i, int s, int place) {
      const float rank =
          excess_.size() == reduced_.size() ? excess_[place] : static_cast<float>(reduced_[place]);
      if ((i == line || size + s == line) && (!pick || rank < least))
        pick = rest_.pick(i, s), least = rank;
    });
    return pick;
  }

  std::size_t bytes() const override { return sizeof(*this) + rest_.bytes(); }

 private:
  static float mean(const std::vector<float>& values) {
    float sum = 0;
    for (float value : values) sum += value;
    return sum / static_cast<float>(values.size());
  }

  // Near exp(-x), and the same with every maths library.
  static float decay(float x) {
    const float root = 1 + x / 4, square = root * root;
    return 1 / (square * square);
  }

  template <class Visit>
  void each_alive(Visit visit) const {
    for (int i = 0; i < rest_.size; ++i)
      for (int k = 0; k < rest_.live_count[i]; ++k) {
        const int s = rest_.live[i * rest_.stride + k];
        visit(i, s, i * rest_.stride + s);
      }
  }

  bool close() {
    bound_ = kNoMatching;
    return false;
  }

  Work visit_work(const QapPass& pass) const {
    Work picks = 0;
    for (int i = 0; i < pass.size; ++i) picks += pass.live_count[i];
    return 100 + (picks * (3 + pass.products) / 4 + 6 * pass.size) * pass.stride / 5;
  }

  // The nearer the limit, the less the smoothing may hide. Long ascents cool further.
  float temperature(Total limit) {
    const float gap = static_cast<float>(limit - highest_) / static_cast<float>(rest_.size);
    const float spread = rest_.nodes.deviation * rest_.labels.deviation;
    const float cooling = 1 + static_cast<float>(age_++) / kCoolingIterations;
    return std::max(1.f, std::min(kHeatPerGap * gap, kHeatPerSpread * spread) / cooling);
  }

  void smooth(Total limit, Budget& budget) {
    const int size = rest_.size, stride = rest_.stride;
    Buffer<float> scratch(4 * size * stride), unary(size * stride, 0);
    for (int i = 0; i < size; ++i) {
      const Total* row = &rest_.unary[i * stride];
      const std::uint8_t* live = &rest_.live[i * stride];
      Total low = kNoMatching;
      for (int k = 0; k < rest_.live_count[i]; ++k)
        low = std::min(low, row[live[k]] - rest_.price[live[k]]);
      for (int s = 0; s < size; ++s)
        unary[i * stride + s] = static_cast<float>(row[s] - rest_.price[s] - low);
    }
    QapPass pass = rest_.pass();
    pass.scratch = scratch.data();
    excess_.resize(size * stride);
    const QapStep step{temperature(limit), kOvershoot, kSharpness};
    const Work work = visit_work(pass);
    for (int sweep = 0; sweep < kSweeps; ++sweep)
      for (int i = 0; i < size; ++i) {
        kernels_.smooth(pass, i, &unary[i * stride], step, &excess_[i * stride]);
        budget.spend(work);
      }
  }

  // Makes a copy of the multipliers feasible and takes the bound from it. Fresh ones keep the
  // result. Returns false if there is no matching.
  bool settle(Budget& budget) {
    reduced_ = rest_.unary;
    if (!rest_.linear()) {
      const int size = rest_.size, stride = rest_.stride;
      Buffer<float> scratch(4 * size * stride), by_node, by_label;
      QapPass pass = rest_.pass();
      pass.scratch = scratch.data();
      if (!std::exchange(rest_.fresh, false)) {
        pass.by_node = (by_node = rest_.by_node).data();
        pass.by_label = (by_label = rest_.by_label).data();
      }
      const Work work = visit_work(pass);
      const float most = rest_.most_cost();
      for (int i = 0; i < size; ++i) {
        float paid[kMaxQapSize];
        kernels_.settle(pass, i, kFirstShare, paid);
        budget.spend(work);
        for (int k = 0; k < rest_.live_count[i]; ++k) {
          const int s = rest_.live[i * stride + k];
          if (!(paid[s] > -most)) return rest_.start_afresh(), settle(budget);
          reduced_[i * stride + s] += static_cast<Total>(std::min(paid[s], most)) - 1;
        }
      }
    }
    const Total least = assign(rest_, reduced_, label_of_, budget);
    bound_ = rest_.constant + least;
    return least != kNoMatching;
  }

  void prune(Total limit) {
    each_alive([&](int, int, int place) {
      if (reduced_[place] >= limit - bound_) rest_.alive[place] = 0;
    });
  }

  const QapKernels& kernels_;
  Remainder rest_;
  Total bound_ = 0, highest_ = 0;  // of the last iteration, and of all in this region
  std::vector<Total> reduced_;     // [i, s]
  std::vector<float> excess_;      // [i, s]: the less, the larger the pick's share
  std::vector<int> label_of_;      // the matching that attains the bound's linear costs
  int age_ = 0;                    // iterations since the last restriction
};

}  // namespace

std::unique_ptr<Relaxation> relax(std::shared_ptr<const Products> products,
                                  const KernelSet& kernels) {
  return std::make_unique<DenseTwoSided>(std::move(products), kernels.qap);
}

}  // namespace ugm::qap
