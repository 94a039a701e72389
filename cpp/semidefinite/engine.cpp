#include "semidefinite/engine.hpp"

#include "search/prover.hpp"
#include "semidefinite/algebra.hpp"
#include "semidefinite/relaxation.hpp"
#include "semidefinite/tuning.hpp"

namespace ugm::semidefinite {
namespace {

constexpr Work kMostVariables = 2600;  // 50 nodes and labels; a step takes their number cubed
constexpr int kMostLines = 256;        // so that the exact sums fit

Work variables_of(const Model& model) { return static_cast<Work>(model.label.size()); }

std::shared_ptr<Relaxation> root_of(const Task& task) {
  std::shared_ptr<const LinearAlgebra> routines = borrow_linear_algebra();
  if (!routines) throw std::invalid_argument("the semidefinite bound needs a BLAS and a LAPACK");
  return relax(std::make_shared<const Lifted>(task), std::move(routines));
}

class SemidefiniteAttempt final : public Attempt {
 public:
  explicit SemidefiniteAttempt(const Task& task)
      : task_(task), prover_(task, root_of(task), task.specialist) {}

  std::optional<Outcome> run(Work work) override {
    using namespace tuning::semidefinite;
    while (!prover_.done() && root_is_rising()) {
      prover_.ascend();
      bounds_.push_back(prover_.bound());
      while (prover_.improve(std::min(kMostHeuristicShare, prover_.fading_share()))) {
      }
    }
    if (work < kEndless && !prover_.done()) return std::nullopt;
    if (!task_.options.branch) return prover_.run();
    while (!prover_.done()) {
      prover_.most_heuristic_share = prover_.fading_share();
      prover_.search(1);  // one round
    }
    return prover_.outcome();
  }
  Total root_bound() const override { return prover_.bound(); }

 private:
  // Every subproblem starts from the root, so it gets more steps than they do.
  bool root_is_rising() const {
    using namespace tuning::semidefinite;
    const std::size_t count = bounds_.size();
    if (count < kLeastRootIterations) return true;
    if ((task_.options.resume && task_.monitor.has_branched()) || count >= kMostRootIterations)
      return false;
    return static_cast<double>(bounds_.back() - bounds_[count * 3 / 4]) > kRootGain * prover_.gap();
  }

  const Task& task_;
  Prover prover_;
  std::vector<Total> bounds_;  // after each iteration at the root
};

}  // namespace
}  // namespace ugm::semidefinite

namespace ugm {

const Engine kSemidefinite{"semidefinite",
                           [](const Task& task) -> std::unique_ptr<Attempt> {
                             return std::make_unique<semidefinite::SemidefiniteAttempt>(task);
                           },
                           semidefinite::root_of};

bool semidefinite_covers(const Model& model) {
  using namespace semidefinite;
  return (model.dense_qap || !model.networks) && model.triples.groups.empty() &&
         !model.cover_labels && variables_of(model) <= kMostVariables &&
         model.nodes + model.labels <= kMostLines;
}

Work semidefinite_root_work(const Model& model) {
  using namespace tuning::semidefinite;
  const Work n = semidefinite::variables_of(model);
  return kUsualRootSteps * n * n * (n / 2 + 120) / kProductsPerWork;
}

std::shared_ptr<const void> prepare_semidefinite() { return semidefinite::borrow_linear_algebra(); }

}  // namespace ugm
