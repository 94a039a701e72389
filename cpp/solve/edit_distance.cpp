#include "solve/edit_distance.hpp"

#include "core/message.hpp"
#include "core/out_of_memory.hpp"
#include "core/poller.hpp"
#include "edit_search/branch_search.hpp"
#include "solve/edit_alignment.hpp"
#include "solve/edit_symmetry.hpp"
#include "solve/route.hpp"
#include "solve/solve.hpp"

namespace ugm {
namespace {

constexpr const char* kBranches = "search by branches";

// The cheapest edits that are known, and what is known of the others.
class Comparison {
 public:
  Comparison(const EditProblem& problem, const Options& options)
      : problem_(problem),
        options_(options),
        budget_(options.time_limit.value_or(kInfinity), kEndless,
                [this] { poller_.poll(budget_.elapsed()); }),
        labels_(problem.nodes(), kUnmatched),
        bound_(problem.least()) {
    for (const auto& [node, label] : options.fixed) labels_[node] = label;
    cost_ = keeps_rules(labels_) ? problem.cost(labels_) : kInfinity;
    stats_.bound_by = "counting";
  }

  Result run(bool aligns) {
    try {
      if (options_.initial && !keep_initial()) aligns = false;
      bound_ = std::max(bound_, problem_.counting_bound(budget_));
      if (options_.initial && labels_ == *options_.initial && !options_.save && !(bound_ < cost_)) {
        stats_.matching_by = "initial";
        return result(Status::kOptimal);
      }
      const bool too_far = stated_bound(bound_) > options_.cutoff;
      if (too_far && !options_.initial) return result(Status::kCutoff);
      if (aligns && !too_far) align();
      return result(aligned_ && !options_.save && !(bound_ < cost_) ? Status::kOptimal : search());
    } catch (const Halt& halt) {
      return result(halt.status);
    } catch (const Infeasible&) {  // the rules allow no edits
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

  Matchings list(std::size_t count, double within) {
    Matchings found{{}, {}, problem_.least(), Status::kOptimal};
    try {
      const Model model = problem_.model(options_, budget_, true);
      EditSymmetry symmetry(problem_, options_, budget_);
      found = as_edits(best_matchings(model, model_options(), count, within, &symmetry));
    } catch (const Halt& halt) {
      found.status = halt.status;
    } catch (const Infeasible&) {
      found.lower_bound = kInfinity;
    } catch (OutOfMemory<Matchings>& error) {
      throw OutOfMemory(as_edits(std::move(error.best)));
    }
    return found;
  }

 private:
  // Those with a forbidden edit are dropped.
  Matchings as_edits(Matchings found) const {
    std::vector<std::pair<double, Labeling>> edits;
    for (Labeling& labels : found.labels)
      if (const double cost = stated_cost(problem_.cost(labels)); cost < kInfinity)
        edits.emplace_back(cost, std::move(labels));
    std::stable_sort(edits.begin(), edits.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    found.labels.clear();
    found.energies.clear();
    for (auto& [cost, labels] : edits) {
      found.energies.push_back(cost);
      found.labels.push_back(std::move(labels));
    }
    found.lower_bound = stated_bound(problem_.constant() + found.lower_bound);
    if (found.lower_bound.value() == kInfinity) found.status = Status::kOptimal;
    if (found.status == Status::kOptimal && !edits.empty() &&
        lost_in_rounding(edits.back().first - found.lower_bound))
      found.status = Status::kStalled;
    return found;
  }

  // In the model's costs, a huge deletion cost can swallow the others. Its proof then is none.
  bool lost_in_rounding(double gap) const {
    const double allowed = options_.tolerance * problem_.ordinary();
    return problem_.rounding() > allowed && gap > allowed;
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
    options.method = method_for_edit_distances(options.method);
    if (options.time_limit) options.time_limit = std::max(0.0, budget_.seconds_left());
    if (const double cutoff = std::min(options.cutoff, problem_.most()); std::isfinite(cutoff))
      options.cutoff = above(above(cutoff) - problem_.constant());
    if (aligned_ && stated_cost(cost_) < kInfinity) options.initial = labels_;
    if (aligned_ && options.max_iterations) *options.max_iterations -= *aligned_;
    if (options.callback)
      options.callback = [this, before = aligned_ ? budget_.elapsed() : 0](Progress progress) {
        progress.seconds += before;
        progress.iterations += aligned_.value_or(0);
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
  bool keep_initial() {
    const Labeling& initial = *options_.initial;
    std::vector<char> taken(problem_.labels());
    for (int label : initial)
      if (label != kUnmatched && std::exchange(taken[label], true)) return false;
    if (!keeps_rules(initial)) return false;
    keep(initial);
    return true;
  }

  bool keeps_rules(const Labeling& labels) const {
    return Allowed(subproblem_of(options_))(labels) && keeps_coupling_rules(labels, options_);
  }

  // Returns whether that has settled the question.
  bool search_by_branches() {
    const RelaxedCosts costs(problem_.node_costs(), problem_.edge_costs());
    if (!costs.unrounded(problem_.node_costs(), problem_.edge_costs())) return false;
    const GraphView one(problem_.graph1()), two(problem_.graph2());
    const double before = budget_.elapsed();
    const BranchSearch::Answer answer =
        BranchSearch(costs).run(one, two, costs.units(stated_bound(bound_)),
                                costs.units(std::min(options_.cutoff, cost_.value())),
                                work_for_small_pair(one.edges, two.edges), budget_);
    if (answer.labels) keep(*answer.labels);
    bound_ = std::max(bound_, Sum(costs.distance(answer.bound)));
    stats_.engines.emplace_back(kBranches, budget_.elapsed() - before);
    stats_.work = budget_.spent();
    stats_.matching_by = stats_.bound_by = kBranches;
    if (bound_ < cost_ && stated_bound(bound_) <= options_.cutoff) return false;
    if (options_.callback)
      options_.callback({budget_.elapsed(), stated_bound(bound_), stated_cost(cost_), 0});
    return true;
  }

  // Runs the heuristics for networks, until they meet the bound or have had their share.
  void align() {
    const Work work = alignment_before_edits(problem_, options_, budget_.seconds_left());
    if (work == 0) return;
    const Model model = networks_for_edits(problem_, options_, budget_);
    Options own = inner_options(options_);
    own.cutoff = kInfinity;
    own.rule = {};
    own.interrupted = [this] { return poller_.poll(budget_.elapsed()), false; };
    if (options_.initial && model.energy(*options_.initial) < kInfinity)
      own.initial = options_.initial;
    if (own.max_iterations) *own.max_iterations /= 2;
    own.time_limit = budget_.seconds_left() / (work == kEndless ? 1 : 2);
    Monitor monitor(model, own);
    monitor.budget.set_limits(*own.time_limit, work);
    bool stopped = false;
    double seen = kInfinity;
    own.callback = [&](const Progress& now) {
      if (std::exchange(seen, now.energy) > now.energy)
        if (const Labeling labels = monitor.user_incumbent(); keeps_rules(labels)) keep(labels);
      stopped = stopped ||
                (options_.callback && options_.callback({budget_.elapsed(), stated_bound(bound_),
                                                         stated_cost(cost_), now.iterations}));
      return stopped || !(bound_ < cost_);
    };
    try {
      const Result found = solve_with(model, own, monitor);
      stats_.engines = found.stats.engines;
      stats_.work = found.stats.work;
      if (labels_ == found.labels) stats_.matching_by = found.stats.matching_by;
      aligned_ = found.iterations;
    } catch (const Infeasible&) {  // the search says so, if that holds for it too
    } catch (const OutOfMemory<Result>&) {
      throw std::bad_alloc();
    }
    if (stopped) poller_.stop();
    if (bound_ < cost_) budget_.check();
  }

  Status search() {
    if (starts_by_branches(problem_, options_) && search_by_branches()) return Status::kCutoff;
    const Model model = problem_.model(model_options(), budget_);
    Result found = solve(model, model_options());
    found.stats.engines.insert(found.stats.engines.begin(), stats_.engines.begin(),
                               stats_.engines.end());
    if (aligned_) {
      found.stats.work += stats_.work;
      if (found.labels == labels_) found.stats.matching_by = stats_.matching_by;
    }
    stats_ = std::move(found.stats);
    if (found.energy < kInfinity) keep(found.labels);
    Sum energy_bound = found.lower_bound;
    if (found.energy < kInfinity && found.lower_bound == found.energy)  // perhaps rounded up
      energy_bound = std::min(energy_bound, model.energy(found.labels));
    raise_bound(energy_bound);
    return found.status == Status::kOptimal && lost_in_rounding(cost_ - bound_) ? Status::kStalled
                                                                                : found.status;
  }

  Result result(Status status) {
    Result result;
    result.labels = std::move(labels_);
    result.energy = stated_cost(cost_);
    const bool closed = stated_bound(bound_) == kInfinity || !(bound_ < cost_);
    result.lower_bound = closed ? result.energy : stated_bound(bound_);
    result.status = closed ? Status::kOptimal : status;
    result.seconds = budget_.elapsed();
    result.stats = std::move(stats_);
    return result;
  }

  const EditProblem& problem_;
  const Options& options_;
  Budget budget_;
  Poller poller_{options_.interrupted};
  Stats stats_;
  Labeling labels_;
  Sum cost_, bound_;
  std::optional<std::int64_t> aligned_;  // the heuristics' iterations, if they have run
};

}  // namespace

Result edit_distance(const EditProblem& problem, const Options& options, bool aligns) {
  return Comparison(problem, options).run(aligns);
}

Matchings best_edits(const EditProblem& problem, const Options& options, std::size_t count,
                     double within) {
  return Comparison(problem, options).list(count, within);
}

}  // namespace ugm
