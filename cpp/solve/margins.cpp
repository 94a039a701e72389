// Exchanges give each margin from above. Then the nodes are proven one by one, the surest first:
// once a node's margin is known, no cheaper matching changes its label, so the problem shrinks.
#include <set>

#include "core/message.hpp"
#include "core/out_of_memory.hpp"
#include "solve/alternatives.hpp"
#include "solve/exchanges.hpp"
#include "solve/subproblem_solver.hpp"
#include "solve/tuning.hpp"

namespace ugm {
namespace {

// What is known of the matchings that give one node another label.
struct Doubt {
  struct Rival {
    Sum energy;
    int label;
  };

  Sum upper() const { return rivals.empty() ? kInfinity : rivals[0].energy; }

  std::vector<Rival> rivals;  // the cheapest first
  Sum lower = -kInfinity;
  std::vector<Assignment> moves;  // from the labels to the cheapest matching
};

class MarginSearch {
 public:
  MarginSearch(const Model& model, const Options& options, std::size_t count)
      : model_(model),
        options_(options),
        count_(count),
        monitor_(model, options),
        doubts_(model.nodes) {}

  Margins run(const std::optional<Labeling>& labels) {
    Status status = Status::kStopped;
    try {
      if (labels) {
        adopt(*labels);
        add_exchanges();
        monitor_.offer(*labels, "labels");
      }
      status = labels ? search(model_, options_, monitor_)
                      : search_before_exchanges(model_, options_, monitor_);
      const Bounds& bounds = monitor_.bounds();
      if (!bounds.has_matching()) return result(status);
      if (!labels) adopt(monitor_.incumbent());
      note(monitor_.incumbent(), bounds.energy());
      if (!labels && status != Status::kStopped) add_exchanges();
      if (bounds.optimal()) prove();
    } catch (const Halt& halt) {
      status = halt.status;
    } catch (const std::bad_alloc&) {
      throw OutOfMemory(result(Status::kStopped));
    }
    return result(status);
  }

 private:
  void adopt(const Labeling& labels) {
    labels_ = labels;
    energy_ = model_.energy(labels);
    if (energy_.value() == kInfinity || !monitor_.keeps_rules(labels))
      reject(
          "labels is not an allowed matching: it repeats a label, matches too few or too many "
          "nodes, or has an assignment that is forbidden");
    for (const auto& [node, label] : options_.fixed) doubts_[node].lower = kInfinity;
    for (int i = 0; i < model_.nodes && !model_.implicit; ++i)
      if (model_.count(i) + (model_.unmatched[i] != kInfinity) == 1) doubts_[i].lower = kInfinity;
  }

  // Takes note of the matching that these moves lead to.
  void note(const std::vector<Assignment>& moves, const Sum& energy) {
    if (energy.value() == kInfinity) return;
    for (const auto& [node, label] : moves) {
      Doubt& doubt = doubts_[node];
      if (energy < doubt.upper()) doubt.moves = moves;
      std::vector<Doubt::Rival>& rivals = doubt.rivals;
      const auto same =
          std::find_if(rivals.begin(), rivals.end(),
                       [&, label = label](const auto& rival) { return rival.label == label; });
      if (same != rivals.end() && !(energy < same->energy)) continue;
      if (same != rivals.end()) rivals.erase(same);
      const auto not_dearer = [&](const Doubt::Rival& rival) { return !(energy < rival.energy); };
      rivals.insert(std::partition_point(rivals.begin(), rivals.end(), not_dearer),
                    {energy, label});
      if (rivals.size() > count_) rivals.pop_back();
      monitor_.budget.owe(100 + 4 * static_cast<Work>(rivals.size() + moves.size()));
    }
  }

  void note(const Labeling& labeling, const Sum& energy) {
    std::vector<Assignment> moves;
    for (int i = 0; i < model_.nodes; ++i)
      if (labeling[i] != labels_[i]) moves.push_back({i, labeling[i]});
    note(moves, energy);
  }

  void add_exchanges() {
    const Ledger::Entry entry(monitor_.ledger, "exchanges");
    Exchanges exchanges(model_, options_, labels_, monitor_.budget);
    for (int i = 0; i < model_.nodes; ++i)
      if (doubts_[i].lower.value() < kInfinity)
        for (const Exchanges::Exchange& exchange : exchanges.best_for(i, count_))
          note(exchange.moves(), energy_ + exchanges.change(exchange));
  }

  Sum lower_of(const Doubt& doubt) const {
    const Bounds& bounds = monitor_.bounds();
    return std::min(doubt.upper(), bounds.rounded_up(std::max(doubt.lower, bounds.bound())));
  }
  bool proven(const Doubt& doubt) const {
    const Sum lower = lower_of(doubt);
    return lower.value() == kInfinity || monitor_.bounds().meet(doubt.upper(), lower);
  }
  bool decided(const Doubt& doubt) const {
    return proven(doubt) || Sum(options_.cutoff) < lower_of(doubt);
  }

  // The open node with the highest upper bound, or -1. Those bounds fall as matchings are found.
  int next_node() {
    while (!open_.empty()) {
      const auto [listed, node] = open_.extract(std::prev(open_.end())).value();
      const Doubt& doubt = doubts_[node];
      if (doubt.upper() < listed)
        open_.emplace(doubt.upper(), node);
      else if (decided(doubt))
        closed_.emplace(lower_of(doubt), node);
      else
        return node;
    }
    return -1;
  }

  // Fixes the nodes that no matching below this energy changes. Returns how many there are.
  int fix_closed(SubproblemSolver& solver, SubproblemSolver::Scope& scope, const Sum& upper,
                 const Sum& wanted) {
    int count = 0;
    for (; !closed_.empty(); ++count) {
      const auto& [lower, node] = *closed_.rbegin();
      if (lower < wanted && !(monitor_.bounds().meet(upper, lower))) break;
      outside_ = std::min(outside_, lower);
      solver.take(scope, {node, labels_[node]});
      closed_.erase(std::prev(closed_.end()));
    }
    return count;
  }

  // `bound` holds for the scope's matchings up to `wanted`.
  void raise(Doubt& doubt, const Sum& bound, const Sum& wanted) const {
    doubt.lower = std::max(doubt.lower, std::min({bound, wanted, outside_}));
  }

  void prove() {
    for (int i = 0; i < model_.nodes; ++i) open_.emplace(doubts_[i].upper(), i);
    std::optional<SubproblemSolver> solver;
    SubproblemSolver::Scope scope;
    for (int node; (node = next_node()) >= 0; closed_.emplace(lower_of(doubts_[node]), node)) {
      Doubt& doubt = doubts_[node];
      const Sum wanted = monitor_.bounds().wanted_below(doubt.upper());
      const bool first = !solver;
      if (first) scope = solver.emplace(model_, options_, monitor_, wanted).whole();
      unseen_fixes_ += fix_closed(*solver, scope, doubt.upper(), wanted);
      if (first ||
          unseen_fixes_ > tuning::subproblems::kAgainAtFixed * static_cast<double>(open_.size())) {
        unseen_fixes_ = 0;
        solver->tighten(scope, wanted);
        for (const auto& [upper, other] : open_)
          raise(doubts_[other], solver->bound_without(scope, {other, labels_[other]}), wanted);
      }
      const Assignment own{node, labels_[node]};
      raise(doubt, solver->bound_without(scope, own), wanted);
      if (decided(doubt)) continue;
      Labeling hint = labels_;
      for (const auto& [moved, label] : doubt.moves) hint[moved] = label;
      const InnerResult found = solver->minimise(scope, {own}, wanted, hint);
      if (found.labeling) note(*found.labeling, found.energy);
      raise(doubt, found.bound, wanted);
      if (!found.finished()) throw Halt{found.status};
    }
  }

  Margins result(Status status) {
    const Bounds& bounds = monitor_.bounds();
    Margins margins{labels_, energy_.value()};
    margins.labels.resize(model_.nodes, kUnmatched);
    const bool found = energy_.value() < kInfinity;
    bool all_proven = found, all_decided = found || bounds.beyond_cutoff();
    for (const Doubt& doubt : doubts_) {
      const Sum lower = found ? lower_of(doubt) : -kInfinity;
      // Costs such as tenths are known only to their last bits.
      const bool met =
          found && (!(lower < doubt.upper()) || (bounds.scale().unit > 0 && proven(doubt)));
      margins.upper.push_back(found ? doubt.upper() - energy_ : kInfinity);
      margins.lower.push_back(met     ? margins.upper.back()
                              : found ? lower.less(energy_).rounded_down()
                                      : -kInfinity);
      all_proven = all_proven && proven(doubt);
      all_decided = all_decided && decided(doubt);
      for (std::size_t k = 0; k < count_; ++k) {
        margins.alternatives.push_back(k < doubt.rivals.size() ? doubt.rivals[k].label
                                                               : kUnmatched);
        margins.extra.push_back(k < doubt.rivals.size() ? doubt.rivals[k].energy - energy_
                                                        : kInfinity);
      }
    }
    margins.status = all_proven ? Status::kOptimal : all_decided ? Status::kCutoff : status;
    margins.stats = monitor_.ledger.close();
    return margins;
  }

  const Model& model_;
  const Options& options_;
  std::size_t count_;
  Monitor monitor_;
  Labeling labels_;
  Sum energy_ = kInfinity;
  std::vector<Doubt> doubts_;
  std::set<std::pair<Sum, int>> open_;    // by their upper bounds
  std::set<std::pair<Sum, int>> closed_;  // but not yet fixed, by their lower bounds
  Sum outside_ = kInfinity;               // the bound of the matchings that change a fixed node
  int unseen_fixes_ = 0;                  // since the last tightening
};

}  // namespace

Margins margins(const Model& given, const Options& options, const std::optional<Labeling>& labels,
                std::size_t count) {
  const std::optional<Model> counted = as_counted(given, options);
  return MarginSearch(counted ? *counted : given, options, count).run(labels);
}

}  // namespace ugm
