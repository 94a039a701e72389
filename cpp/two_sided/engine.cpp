#include "two_sided/engine.hpp"

#include "kernels/dispatch.hpp"
#include "search/prover.hpp"
#include "two_sided/improver.hpp"

namespace ugm {
namespace {

std::shared_ptr<two_sided::TwoSided> root_of(const Task& task) {
  return std::make_shared<two_sided::TwoSided>(task.model, *task.statistics, task.grid,
                                               kernels_named(task.options.kernels),
                                               task.monitor.budget);
}

class TwoSidedAttempt final : public Attempt {
 public:
  explicit TwoSidedAttempt(const Task& task)
      : task_(task),
        root_(root_of(task)),
        prover_(task, root_, with_specialist(task.specialist, [this](std::uint64_t seed) {
                  return std::make_unique<two_sided::Diver>(*root_, seed);
                })) {}

  std::optional<Outcome> run(Work work) override {
    if (!task_.options.branch && work == kEndless) return prover_.run();
    if (!searching_) prover_.ascend_root();
    searching_ = work > 0;
    prover_.search(work);
    return prover_.done() ? std::optional(prover_.outcome()) : std::nullopt;
  }
  Total root_bound() const override { return prover_.bound(); }

 private:
  const Task& task_;
  std::shared_ptr<two_sided::TwoSided> root_;
  Prover prover_;
  bool searching_ = false;
};

}  // namespace

const Engine kTwoSided{
    "two-sided",
    [](const Task& task) -> std::unique_ptr<Attempt> {
      return std::make_unique<TwoSidedAttempt>(task);
    },
    [](const Task& task) -> std::shared_ptr<Relaxation> { return root_of(task); }};

ImproverFactory two_sided_improvers(const Task& task) {
  const std::shared_ptr<two_sided::TwoSided> root = root_of(task);
  for (int k = 0; k < two_sided::tuning::kRunsBeforeDives; ++k)
    if (!root->ascend(task.grid.ceiling(), task.monitor.budget)) break;
  return with_specialist(task.specialist, [root](std::uint64_t seed) {
    return std::make_unique<two_sided::Diver>(*root, seed);
  });
}

bool two_sided_covers(const Model& model) {
  return model.triples.groups.empty() && !model.networks && !model.cover_labels;
}

}  // namespace ugm
