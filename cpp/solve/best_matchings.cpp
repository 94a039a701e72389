// Lawler's partition: the matchings of a subproblem other than its best fall into subproblems that
// agree with the best on the first few nodes, and differ on the next.
#include <map>
#include <set>

#include "core/out_of_memory.hpp"
#include "core/tuning.hpp"
#include "solve/alternatives.hpp"
#include "solve/exchanges.hpp"
#include "solve/subproblem_solver.hpp"
#include "solve/tuning.hpp"

namespace ugm {
namespace {

// The best matchings that are known.
class Pool {
 public:
  Pool(const Bounds& bounds, double cutoff, std::size_t count, double within)
      : bounds_(bounds), cutoff_(cutoff), count_(count), within_(within) {}

  // The highest energy that is still of interest.
  Sum wanted() const {
    return std::min(bounds_.wanted_below(full() ? last() : kInfinity),
                    ceiling() + kUnitMargin * bounds_.scale().unit);
  }
  // Whether nothing from this bound up can be missing.
  bool complete_below(const Sum& bound) const {
    return bound.value() == kInfinity || wanted() < bound ||
           (full() && bounds_.meet(last(), bound));
  }

  // `is_new` is asked only of a matching that has a place.
  template <class IsNew>
  void add(const Sum& energy, const Labeling& labeling, IsNew is_new) {
    if (energy.value() == kInfinity || members_.count({energy, labeling})) return;
    if (has_room(energy) && !is_new()) return;
    members_.emplace(energy, labeling);
    while (!members_.empty() && (members_.size() > count_ || ceiling() < last())) {
      dropped_ = std::min(dropped_, last());
      members_.erase(std::prev(members_.end()));
    }
  }

  const Sum& dropped() const { return dropped_; }  // the least energy of those that had no place

  void hand_over(Matchings& matchings) {
    while (!members_.empty()) {
      auto member = members_.extract(members_.begin());
      matchings.energies.push_back(member.value().first.value());
      matchings.labels.push_back(std::move(member.value().second));
    }
  }

 private:
  bool full() const { return members_.size() == count_; }
  bool has_room(const Sum& energy) const {
    return !(ceiling() < energy) && !(full() && last() < energy);
  }
  const Sum& last() const { return members_.rbegin()->first; }
  Sum ceiling() const {
    if (members_.empty()) return cutoff_;
    return std::min(Sum(cutoff_), members_.begin()->first + within_ + bounds_.allowed_gap());
  }

  const Bounds& bounds_;
  double cutoff_;
  std::size_t count_;
  double within_;
  std::set<std::pair<Sum, Labeling>> members_;
  Sum dropped_ = kInfinity;
};

class Enumeration {
 public:
  Enumeration(const Model& model, const Options& options, std::size_t count, double within,
              Equivalence* equivalence)
      : model_(model),
        options_(options),
        count_(count),
        equivalence_(equivalence),
        monitor_(model, options),
        pool_(monitor_.bounds(), options.cutoff, count, within) {}

  Matchings run() {
    Status status = Status::kStopped;
    try {
      status = search_before_exchanges(model_, options_, monitor_);
      begin();
      if (status != Status::kStopped && !queue_.empty()) add_exchanges();
      if (monitor_.bounds().optimal()) partition();
    } catch (const Halt& halt) {
      status = halt.status;
    } catch (const std::bad_alloc&) {
      queue_.clear();
      unsearched_ = monitor_.bounds().bound();
      throw OutOfMemory(result(Status::kStopped));
    }
    return result(status);
  }

 private:
  struct Open {
    Subproblem subproblem;
    Labeling best;
  };

  void begin() {
    const Bounds& bounds = monitor_.bounds();
    if (!bounds.has_matching() || bounds.beyond_cutoff()) {
      unsearched_ = bounds.bound();
      return;
    }
    queue_.emplace(bounds.bound(), Open{{}, monitor_.incumbent()});
    Budget unlimited(kInfinity, kEndless, [] {});  // the first is kept under any limit
    add(bounds.energy(), monitor_.incumbent(), unlimited);
  }

  void add(const Sum& energy, const Labeling& labeling, Budget& budget) {
    pool_.add(energy, labeling,
              [&] { return !equivalence_ || equivalence_->is_new(labeling, budget); });
    budget.owe(200 + 4 * Work{model_.nodes});
  }

  // Good matchings from the start let the search prune from the start.
  void add_exchanges() {
    if (count_ == 1) return;
    const Labeling& best = monitor_.incumbent();
    Exchanges exchanges(model_, options_, best, monitor_.budget);
    const std::size_t each = std::min<std::size_t>(count_, model_.labels + 1), most = 2 * count_;
    std::vector<Exchanges::Exchange> all;  // a swap is there twice
    const auto cheaper = [](const auto& a, const auto& b) { return a.estimate < b.estimate; };
    for (int i = 0; i < model_.nodes; ++i) {
      for (const Exchanges::Exchange& exchange : exchanges.best_for(i, each))
        all.push_back(exchange);
      if (all.size() < 2 * most && i + 1 < model_.nodes) continue;
      std::stable_sort(all.begin(), all.end(), cheaper);
      all.resize(std::min(all.size(), most));
    }
    for (const Exchanges::Exchange& exchange : all) {
      const Sum energy = monitor_.bounds().energy() + exchanges.change(exchange);
      if (pool_.wanted() < energy) break;
      Labeling labeling = best;
      for (const auto& [node, label] : exchange.moves()) labeling[node] = label;
      add(energy, labeling, monitor_.budget);
    }
  }

  void partition() {
    if (queue_.empty() || pool_.complete_below(queue_.begin()->first)) return;
    SubproblemSolver solver(model_, options_, monitor_, pool_.wanted());
    SubproblemSolver::Scope whole = solver.whole();
    const Sum optimum = queue_.begin()->first;
    double gap = pool_.wanted() - optimum;
    solver.tighten(whole, pool_.wanted());
    while (!queue_.empty() && !pool_.complete_below(queue_.begin()->first)) {
      if (pool_.wanted() - optimum < tuning::subproblems::kAgainAtGap * gap) {
        gap = pool_.wanted() - optimum;
        solver.tighten(whole, pool_.wanted());
      }
      const auto next = queue_.begin();
      if (!split(solver, solver.within(whole, next->second.subproblem), next->first,
                 next->second.best))
        return;
      queue_.erase(next);
      while (!queue_.empty() && pool_.wanted() < queue_.rbegin()->first)
        queue_.erase(std::prev(queue_.end()));
    }
  }

  // The nodes that can still change, the surest first. The others take their labels at once.
  std::vector<int> open_nodes(SubproblemSolver& solver, SubproblemSolver::Scope& scope,
                              const Labeling& best) {
    std::vector<char> taken(model_.nodes);
    for (const auto& [node, label] : scope.subproblem().taken) taken[node] = true;
    for (const auto& [node, label] : options_.fixed) taken[node] = true;
    std::vector<std::pair<double, int>> ranked;
    for (int i = 0; i < model_.nodes; ++i) {
      // Where every label is taken, the matched nodes say all.
      if (taken[i] || (model_.cover_labels && best[i] == kUnmatched)) continue;
      const Sum bound = solver.bound_without(scope, {i, best[i]});
      if (bound.value() == kInfinity || pool_.wanted() < bound)
        solver.take(scope, {i, best[i]});
      else
        ranked.emplace_back(-bound.value(), i);
    }
    std::sort(ranked.begin(), ranked.end());
    std::vector<int> nodes;
    for (const auto& [rank, node] : ranked) nodes.push_back(node);
    monitor_.budget.spend(200 * Work{model_.nodes});
    return nodes;
  }

  // Returns false if it has left the rest because nothing can be missing any more.
  bool split(SubproblemSolver& solver, SubproblemSolver::Scope scope, const Sum& bound,
             const Labeling& best) {
    if (!scope.subproblem().banned.empty()) solver.tighten(scope, pool_.wanted());
    std::vector<int> nodes = open_nodes(solver, scope, best);
    bool tightened = true;
    for (auto next = nodes.begin(); next != nodes.end(); ++next) {
      if (tightened) {  // fixing the node that it would branch on prunes most
        const auto hub = std::find(next, nodes.end(), solver.branching_node(scope, pool_.wanted()));
        if (hub != nodes.end()) std::rotate(next, hub, hub + 1);
      }
      const int node = *next;
      if (pool_.complete_below(bound)) return false;
      const Assignment own{node, best[node]};
      const Sum without = solver.bound_without(scope, own);
      const bool open = without.value() < kInfinity && !(pool_.wanted() < without);
      if (open) search_child(solver, scope, own, bound, best);
      solver.take(scope, own);
      tightened = open;
      if (open) solver.tighten(scope, pool_.wanted());
    }
    return true;
  }

  void search_child(SubproblemSolver& solver, const SubproblemSolver::Scope& scope, Assignment ban,
                    const Sum& bound, const Labeling& hint) {
    Subproblem child = scope.subproblem();
    const std::vector<Assignment> bans =
        equivalence_ ? equivalence_->symmetry().orbit(ban, child.taken, monitor_.budget).assignments
                     : std::vector{ban};
    InnerResult found = solver.minimise(scope, bans, pool_.wanted(), hint);
    const Sum least = std::max(bound, monitor_.bounds().rounded_up(found.bound));
    if (found.labeling && found.bound.value() < kInfinity) {
      add(found.energy, *found.labeling, monitor_.budget);
      child.banned.insert(child.banned.end(), bans.begin(), bans.end());
      queue_.emplace(least, Open{std::move(child), std::move(*found.labeling)});
    } else {
      unsearched_ = std::min(unsearched_, least);
    }
    if (!found.finished()) throw Halt{found.status};
  }

  Matchings result(Status status) {
    const Bounds& bounds = monitor_.bounds();
    const Sum open = queue_.empty() ? unsearched_ : std::min(unsearched_, queue_.begin()->first);
    Matchings matchings;
    matchings.status = bounds.beyond_cutoff()       ? Status::kCutoff
                       : pool_.complete_below(open) ? Status::kOptimal
                                                    : status;
    matchings.lower_bound = std::max(
        bounds.bound(), std::min({open, pool_.dropped(), bounds.rounded_up(pool_.wanted())}));
    pool_.hand_over(matchings);
    matchings.stats = monitor_.ledger.close();
    return matchings;
  }

  const Model& model_;
  const Options& options_;
  std::size_t count_;
  Equivalence* equivalence_;
  Monitor monitor_;
  Pool pool_;
  std::multimap<Sum, Open> queue_;  // by their bounds; one stays while it is being split
  Sum unsearched_ = kInfinity;      // the bound of subproblems in which no matching was found
};

}  // namespace

Status search_before_exchanges(const Model& model, const Options& options, Monitor& monitor) {
  using namespace tuning::alternatives;
  Budget& budget = monitor.budget;
  const double limit = options.time_limit.value_or(kInfinity);
  const bool by_default = !options.time_limit && !options.max_iterations;
  const auto work_limit = [&] {
    return by_default ? budget.spent() + tuning::kDefaultWork : kEndless;
  };
  const double reserve = std::isinf(limit)
                             ? 0
                             : std::clamp(kSecondsPerWork * Exchanges::work(model),
                                          kLeastReserve * limit, kMostReserve * limit);
  budget.set_limits(limit - reserve, work_limit());
  const Status status = search(model, options, monitor);
  budget.set_limits(limit, work_limit());
  return status;
}

Matchings best_matchings(const Model& given, const Options& options, std::size_t count,
                         double within, Equivalence* equivalence) {
  const std::optional<Model> counted = as_counted(given, options);
  return Enumeration(counted ? *counted : given, options, count, within, equivalence).run();
}

}  // namespace ugm
