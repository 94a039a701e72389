#include "solve/constrained.hpp"

#include <map>

#include "solve/count_pricing.hpp"
#include "solve/tuning.hpp"

namespace ugm {
namespace {

// Best first. The subproblem that is being searched stays in the queue until it is replaced.
struct Queue {
  struct Open {
    Subproblem subproblem;
    double price;  // its parent's
  };

  Frontier frontier() const {
    Frontier left{{}, closed};
    for (const auto& [bound, each] : open) {
      left.open.push_back(each.subproblem);
      left.open.back().bound = bound.rounded_down();
    }
    return left;
  }

  Sum bound() const { return open.empty() ? closed : std::min(closed, open.begin()->first); }

  std::multimap<Sum, Open> open;
  Sum closed = kInfinity;
};

// Every matching of the subproblem but this one lies in exactly one of these (Lawler 1972).
std::vector<Subproblem> all_but(const Labeling& labeling, Subproblem subproblem,
                                const Options& options) {
  std::vector<char> taken(labeling.size());
  for (const auto& [node, label] : subproblem.taken) taken[node] = true;
  for (const auto& [node, label] : options.fixed) taken[node] = true;
  std::vector<Subproblem> children;
  for (int i = 0; i < static_cast<int>(labeling.size()); ++i) {
    if (taken[i]) continue;
    children.push_back(subproblem);
    children.back().banned.push_back({i, labeling[i]});
    subproblem.taken.push_back({i, labeling[i]});
  }
  return children;
}

// Nothing if the subproblem is solved, or no more work would help.
std::optional<std::vector<Subproblem>> children_of(const Subproblem& subproblem,
                                                   const CountPricing::Verdict& verdict,
                                                   const Options& options) {
  if (options.branch && verdict.best && options.rule && !options.rule(*verdict.best))
    return all_but(*verdict.best, subproblem, options);
  if (options.branch && verdict.torn) {
    std::vector<Subproblem> children(2, subproblem);
    children[0].taken.push_back({*verdict.torn, kUnmatched});
    children[1].banned.push_back({*verdict.torn, kUnmatched});
    return children;
  }
  if (verdict.unfinished) return std::vector{subproblem};
  return std::nullopt;
}

}  // namespace

// With more nodes than labels, a node that must be matched is a count too: the engines would swap
// nodes and labels, and know no label that must be taken.
bool is_constrained(const Model& model, const Options& options) {
  const auto must_match = [](const std::pair<int, int>& ban) { return ban.second == kUnmatched; };
  return options.matches || options.rule ||
         (model.cover_labels &&
          std::any_of(options.forbidden.begin(), options.forbidden.end(), must_match));
}

void search_constrained(const Model& model, const Options& options, Monitor& monitor) {
  const Ledger::Entry entry(monitor.ledger, "rules");
  const Bounds& bounds = monitor.bounds();
  CountPricing pricing(model, options, monitor);
  const auto queue = std::make_shared<Queue>();
  for (Subproblem& subproblem : monitor.open_subproblems()) {
    subproblem.symmetric = false;
    queue->open.emplace(std::max(bounds.bound(), Sum(subproblem.bound)),
                        Queue::Open{subproblem, 0});
  }
  if (monitor.saved())
    monitor.track([queue] { return queue->frontier(); }, monitor.ledger.engine());

  const Work start = monitor.budget.spent();
  std::optional<double> first_price;
  for (double pruned_gap = kInfinity; !bounds.closed() && !queue->open.empty();) {
    const auto next = queue->open.begin();
    const Subproblem subproblem = next->second.subproblem;
    const CountPricing::Verdict verdict =
        pricing.bound(subproblem, next->first, next->second.price);
    queue->open.erase(next);
    const auto children =
        bounds.closed_by(verdict.bound) ? std::nullopt : children_of(subproblem, verdict, options);
    if (!children) queue->closed = std::min(queue->closed, verdict.bound);
    for (const Subproblem& child : children.value_or(std::vector<Subproblem>{}))
      queue->open.emplace(verdict.bound, Queue::Open{child, verdict.price});
    monitor.ledger.count_subproblems(1);
    monitor.raise_bound(queue->bound(), "branching");
    if (bounds.closed()) break;
    if (verdict.unfinished && monitor.iterations_left() == 0) throw Halt{Status::kIterationLimit};

    if (!first_price) first_price = verdict.price;
    if (const double gap = bounds.gap(); gap < tuning::counts::kPruneAgain * pruned_gap) {
      pruned_gap = gap;
      pricing.prune(*first_price);
    }
    if (queue->open.size() > 1) monitor.pause_if_due(monitor.budget.spent() - start);
  }
  monitor.raise_bound(queue->bound(), "branching");
  if (bounds.infeasible()) throw Infeasible("no matching keeps all the rules");
}

}  // namespace ugm
