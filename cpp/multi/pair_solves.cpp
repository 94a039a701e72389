#include "multi/pair_solves.hpp"

#include "core/tuning.hpp"
#include "multi/tuning.hpp"
#include "solve/solve.hpp"

namespace ugm::multi {

using namespace tuning::multi;

namespace {

// The iterations on networks differ too much in their work to serve as a limit.
Result solve_pair(const Model& model, const Options& options, int pairs) {
  if (!model.networks || options.time_limit) return ugm::solve(model, options);
  const double least = kLeastNetworkWork + kNetworkWorkPerAssignment * candidate_count(model);
  Monitor monitor(model, options);
  monitor.budget.set_limits(kInfinity,
                            std::max(kSharedNetworkWork / pairs,
                                     std::min(static_cast<Work>(least), tuning::kDefaultWork)));
  return solve_with(model, options, monitor);
}

}  // namespace

PairSolves::PairSolves(const MultiProblem& graphs, const Options& options, Budget& budget)
    : graphs_(graphs),
      options_(options),
      budget_(budget),
      matchings_(graphs.pairs()),
      outcomes_(graphs.pairs()) {}

Options PairSolves::options_for(const Model& model, double seconds, double deadline) const {
  Options options = options_;
  const Work work = iteration_work(model);
  if (options.time_limit) {
    const double left = std::max(0.0, deadline - budget_.elapsed());
    const bool ample =
        1e9 * seconds > static_cast<double>(work) * (kSetUpIterations + kLeastIterations);
    options.time_limit = ample ? std::min(seconds, left) : left;
    if (!ample) options.max_iterations = kLeastIterations;
  } else if (model.networks) {
    options.max_iterations = kEndless;  // `solve_pair` limits the work
  } else if (const Work share = std::max(kLeastIterations, kSharedIterations / graphs_.pairs());
             share < tuning::kDefaultWork / work) {
    options.max_iterations = share;
  }
  return options;
}

void PairSolves::solve(const std::vector<int>& pairs, double seconds, double deadline) {
  const double end = budget_.elapsed() + seconds;
  const auto job = [&](std::size_t k, const Stopped& stopped) {
    if (budget_.elapsed() >= deadline) return;
    const int p = pairs[k];
    const Pair& pair = graphs_.pair(p);
    const Model& model = pair.full ? *pair.full : *pair.model;
    const std::size_t turns = 1 + (pairs.size() - 1 - k) / options_.threads;
    Options options =
        options_for(model, (end - budget_.elapsed()) / static_cast<double>(turns), deadline);
    options.threads = static_cast<int>(std::max<std::size_t>(1, options_.threads / pairs.size()));
    options.interrupted = stopped;
    Result result = solve_pair(model, options, graphs_.pairs());
    matchings_[p] = std::move(result.labels);
    outcomes_[p] = {result.energy, std::max(result.lower_bound, outcomes_[p].lower_bound),
                    result.status,
                    model.networks ? result.stats.work : iteration_work(model) * result.iterations};
  };
  run_batch(pairs.size(), options_.threads, job, options_.interrupted);
}

void PairSolves::bound_the_unsolved() {
  for (int p = 0; p < graphs_.pairs(); ++p) {
    if (outcomes_[p].lower_bound > -kInfinity) continue;
    outcomes_[p].lower_bound = graphs_.pair(p).least_energy();
    budget_.spend(graphs_.pair(p).scan_work());
  }
}

double PairSolves::lower_bound() const {
  Sum total;
  for (const Outcome& outcome : outcomes_) total += outcome.lower_bound;
  return total.rounded_down();
}

bool PairSolves::proves(const Sum& energy) const {
  Sum total;
  for (const Outcome& outcome : outcomes_) {
    if (outcome.status != Status::kOptimal) return false;
    total += outcome.energy;
  }
  return !(total < energy);
}

bool PairSolves::short_of_time() const {
  return options_.time_limit &&
         std::any_of(outcomes_.begin(), outcomes_.end(), [](const Outcome& outcome) {
           return outcome.status == Status::kTimeLimit || outcome.status == Status::kIterationLimit;
         });
}

Work PairSolves::work() const {
  Work total = 0;
  for (const Outcome& outcome : outcomes_) total += outcome.work;
  return total;
}

}  // namespace ugm::multi
