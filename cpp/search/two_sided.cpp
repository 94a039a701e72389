#include "search/two_sided.hpp"

#include "core/tuning.hpp"
#include "kernels/dispatch.hpp"
#include "search/prover.hpp"
#include "two_sided/improver.hpp"

namespace ugm {

namespace {

using two_sided::TwoSided;
using namespace tuning::routing;

Prover prover_for(const Task& task, const Survey& survey, const ImproverFactory& specialist) {
  const auto root = std::make_shared<TwoSided>(
      task.model, survey, task.grid, kernels_named(task.options.kernels), task.monitor.budget);
  const auto improvers = [root](std::uint64_t seed) {
    return std::make_unique<two_sided::Diver>(*root, seed);
  };
  return {task, root, with_specialist(specialist, improvers)};
}

}  // namespace

bool starts_two_sided(const Model& model, const Options& options) {
  if (!TwoSided::covers(model)) return false;
  if (options.method != Method::kAuto) return options.method == Method::kTwoSided;
  double messages = 0;
  for (const Group<2>& group : model.pairs.groups)
    messages += model.count(group.node[0]) + model.count(group.node[1]);
  const auto listed = static_cast<double>(model.pairs.terms.size() + model.label.size());
  return messages > kManyMessages && messages > kMessagesPerTerm * listed;
}

Work two_sided_due(const Task& task) {
  if (task.options.method != Method::kAuto || !TwoSided::covers(task.model)) return kEndless;
  const std::vector<Term<2>>& terms = task.model.pairs.terms;
  constexpr std::size_t kSample = 101;
  std::size_t rewards = 0;
  for (std::size_t k = 0; k < kSample; ++k) rewards += terms[k * terms.size() / kSample].cost < 0;
  const Work per_term = 2 * rewards > kSample ? kTrialOfRewards : kTrialOfPenalties;
  return task.monitor.budget.spent() + per_term * static_cast<Work>(terms.size());
}

std::optional<Outcome> try_two_sided(const Task& task, const Survey& survey,
                                     const ImproverFactory& specialist, const Sum& bound) {
  const Certificate& certificate = task.monitor.certificate();
  const Grid grid(survey, certificate.wanted(), true);
  const Task trial{task.model, grid, task.options, task.monitor};
  Prover prover = prover_for(trial, survey, specialist);
  prover.ascend_root();
  const double gap = certificate.wanted() - grid.energy(prover.bound());
  if (!prover.done() && !(gap < kWinningGap * (certificate.wanted() - bound))) return std::nullopt;
  return prover.run();
}

Outcome prove_two_sided(const Task& task, const Survey& survey, const ImproverFactory& specialist) {
  return prover_for(task, survey, specialist).run();
}

}  // namespace ugm
