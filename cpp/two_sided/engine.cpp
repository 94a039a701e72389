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
      : root_(root_of(task)),
        prover_(task, root_, with_specialist(task.specialist, [this](std::uint64_t seed) {
                  return std::make_unique<two_sided::Diver>(*root_, seed);
                })) {}

  std::optional<Outcome> run(Work work) override {
    if (work == kEndless) return prover_.run();
    prover_.ascend_root();
    prover_.search(work);
    return prover_.done() ? std::optional(prover_.outcome()) : std::nullopt;
  }
  Total root_bound() const override { return prover_.bound(); }

 private:
  std::shared_ptr<two_sided::TwoSided> root_;
  Prover prover_;
};

}  // namespace

const Engine kTwoSided{
    "two-sided",
    [](const Task& task) -> std::unique_ptr<Attempt> {
      return std::make_unique<TwoSidedAttempt>(task);
    },
    [](const Task& task) -> std::shared_ptr<Relaxation> { return root_of(task); }};

bool two_sided_covers(const Model& model) {
  return model.triples.groups.empty() && !model.networks && !model.cover_labels;
}

}  // namespace ugm
