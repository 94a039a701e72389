#include "search/edit_distance.hpp"

#include "core/message.hpp"
#include "core/out_of_memory.hpp"
#include "core/tuning.hpp"
#include "search/solve.hpp"

namespace ugm {
namespace {

// The cheapest edits that are known, and what is known of the others.
class Comparison {
 public:
  Comparison(const EditProblem& problem, const Options& options)
      : problem_(problem),
        options_(options),
        budget_(options.time_limit.value_or(kInfinity), kEndless, [this] { poll(); }),
        labels_(problem.nodes(), kUnmatched),
        bound_(problem.least()) {
    for (const auto& [node, label] : options.fixed) labels_[node] = label;
    cost_ = problem.cost(labels_);
  }

  Result run() {
    try {
      if (options_.initial) keep_initial();
      bound_ = std::max(bound_, problem_.counting_bound(budget_));
      const bool too_far = stated_bound(bound_) > options_.cutoff;
      return result(too_far && !options_.initial ? Status::kStopped : search());
    } catch (const Halt& halt) {
      return result(halt.status);
    } catch (const Infeasible&) {  // a fixed substitution is forbidden
      bound_ = kInfinity;
      return result(Status::kOptimal);
    } catch (const OutOfMemory<Result>& error) {
      if (error.best.energy < kInfinity) keep(error.best.labels);
      // A bound that meets the energy is rounded with it, perhaps up.
      raise_bound(std::nextafter(error.best.lower_bound, -kInfinity));
      throw OutOfMemory(result(Status::kStopped));
    } catch (const std::bad_alloc&) {
      throw OutOfMemory(result(Status::kStopped));
    }
  }

 private:
  void poll() {
    if (budget_.elapsed() - polled_ < tuning::kPollSeconds) return;
    polled_ = budget_.elapsed();
    if (options_.interrupted && options_.interrupted()) throw Halt{Status::kStopped};
  }

  double stated_cost(const Sum& cost) const {
    return cost.value() > problem_.most() ? kInfinity : cost.value();
  }

  double stated_bound(const Sum& bound) const {
    const double below = bound.rounded_down();
    return below > problem_.most() ? kInfinity : std::max(below, problem_.least());
  }

  // From distances to the model's energies.
  Options model_options() const {
    const auto above = [](double value) { return std::nextafter(value, kInfinity); };
    Options options = options_;
    if (options.time_limit) options.time_limit = std::max(0.0, budget_.seconds_left());
    if (const double cutoff = std::min(options.cutoff, problem_.most()); std::isfinite(cutoff))
      options.cutoff = above(above(cutoff) - problem_.constant());
    if (options.callback)
      options.callback = [this](Progress progress) {
        progress.energy = stated_cost(problem_.constant() + progress.energy);
        progress.lower_bound = stated_bound(problem_.constant() + progress.lower_bound);
        return options_.callback(progress);
      };
    return options;
  }

  void keep(const Labeling& labels) {
    if (const Sum cost = problem_.cost(labels); !(cost_ < cost)) {
      labels_ = labels;
      cost_ = cost;
    }
  }

  void raise_bound(const Sum& energy) { bound_ = std::max(bound_, problem_.constant() + energy); }

  // A limit may end the comparison before the search has seen it. The search reports its faults.
  void keep_initial() {
    const Labeling& initial = *options_.initial;
    std::vector<char> taken(problem_.labels());
    for (int label : initial)
      if (label != kUnmatched && std::exchange(taken[label], true)) return;
    for (const auto& [node, label] : options_.fixed)
      if (initial[node] != label) return;
    keep(initial);
  }

  Status search() {
    const Model model = problem_.model(options_, budget_);
    const Result found = solve(model, model_options());
    if (found.energy < kInfinity) keep(found.labels);
    Sum energy_bound = found.lower_bound;
    if (found.energy < kInfinity && found.lower_bound == found.energy)  // perhaps rounded up
      energy_bound = std::min(energy_bound, model.energy(found.labels));
    raise_bound(energy_bound);
    // In the model's costs, a huge deletion cost can swallow the others. Its proof then is none.
    const double allowed = options_.tolerance * problem_.ordinary();
    const bool blurred = problem_.rounding() > allowed && cost_ - bound_ > allowed;
    return found.status == Status::kOptimal && blurred ? Status::kStalled : found.status;
  }

  Result result(Status status) {
    Result result;
    result.labels = std::move(labels_);
    result.energy = stated_cost(cost_);
    const bool closed = stated_bound(bound_) == kInfinity || !(bound_ < cost_);
    result.lower_bound = closed ? result.energy : stated_bound(bound_);
    result.status = closed ? Status::kOptimal : status;
    result.seconds = budget_.elapsed();
    return result;
  }

  const EditProblem& problem_;
  const Options& options_;
  Budget budget_;
  double polled_ = 0;
  Labeling labels_;
  Sum cost_, bound_;
};

}  // namespace

Result edit_distance(const EditProblem& problem, const Options& options) {
  return Comparison(problem, options).run();
}

}  // namespace ugm
