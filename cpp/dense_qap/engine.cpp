#include "dense_qap/engine.hpp"

#include "dense_qap/relaxation.hpp"
#include "dense_qap/tuning.hpp"
#include "kernels/dispatch.hpp"
#include "search/prover.hpp"

namespace ugm::dense_qap {
namespace {

static_assert(kMaxDenseSize <= kMaxQapSize);

std::shared_ptr<Relaxation> root_of(const Task& task) {
  const Model& model = task.model;
  std::shared_ptr<Relaxation> root = relax(std::make_shared<const Products>(model, task.grid),
                                           kernels_named(task.options.kernels));
  for (int i = 0; i < model.nodes; ++i)
    for (int s = 0; s < model.labels; ++s)
      if (model.choice(i, s) < 0) root->restrict({i, s}, false);
  return root;
}

// The root goes on ascending beside the tree, for a share of the work.
class DenseAttempt final : public Attempt {
 public:
  explicit DenseAttempt(const Task& task)
      : task_(task), prover_(task, root_of(task), task.specialist), start_(spent()) {}

  std::optional<Outcome> run(Work work) override {
    const double end = spent() + static_cast<double>(work);
    while (task_.options.branch && !prover_.done()) {
      if (ascent_is_due())
        ascend();
      else if (spent() < end)
        search();
      else
        return std::nullopt;
    }
    return prover_.run();
  }
  Total root_bound() const override { return prover_.bound(); }

 private:
  double spent() const { return static_cast<double>(task_.monitor.budget.spent()); }

  bool ascent_is_due() const {
    using namespace tuning::dense_qap;
    if (iterations_ > 0 && task_.monitor.hurried()) return false;
    if (task_.monitor.has_branched()) return iterations_ < kFirstRootIterations;  // it has a bound
    return iterations_ < kFirstRootIterations ||
           (iterations_ < kMostRootIterations && at_root_ < kRootAscentShare * (spent() - start_));
  }

  void ascend() {
    const double before = spent();
    prover_.ascend();
    at_root_ += spent() - before;
    ++iterations_;
  }

  void search() {
    prover_.most_heuristic_share = prover_.fading_share();
    prover_.search(1);  // one round
  }

  const Task& task_;
  Prover prover_;
  double start_;  // the work before it began
  double at_root_ = 0;
  int iterations_ = 0;  // at the root
};

}  // namespace
}  // namespace ugm::dense_qap

const ugm::Engine ugm::kDenseQap{"dense QAP",
                                 [](const Task& task) -> std::unique_ptr<Attempt> {
                                   return std::make_unique<dense_qap::DenseAttempt>(task);
                                 },
                                 dense_qap::root_of};
