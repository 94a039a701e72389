#include "search/two_sided.hpp"

#include "kernels/dispatch.hpp"
#include "search/prover.hpp"
#include "two_sided/improver.hpp"

namespace ugm {

using two_sided::TwoSided;

bool starts_two_sided(const Model& model, const Options& options) {
  return options.method == Method::kTwoSided && TwoSided::covers(model);
}

Outcome prove_two_sided(const Task& task, const Survey& survey, const ImproverFactory& specialist) {
  const auto root = std::make_shared<TwoSided>(
      task.model, survey, task.grid, kernels_named(task.options.kernels), task.monitor.budget);
  const auto improvers = [&](std::uint64_t seed) {
    return std::make_unique<two_sided::Diver>(*root, seed);
  };
  return Prover(task, root, with_specialist(specialist, improvers)).run();
}

}  // namespace ugm
