// The monitor's part in saving a search, and in going on from a saved one.
#include "model/fingerprint.hpp"
#include "model/networks.hpp"
#include "search/monitor.hpp"
#include "search/tuning.hpp"

namespace ugm {
namespace {

Sum closed_of(const SavedSearch& saved) { return Sum(saved.closed[0]) + saved.closed[1]; }

void check_saved(const Model& model, const SavedSearch& saved) {
  bool sound = !std::isnan(closed_of(saved).value());
  const auto check = [&](Assignment a) {
    sound = sound && a.node >= 0 && a.node < model.nodes && a.label >= kUnmatched &&
            a.label < model.labels;
  };
  if (saved.incumbent) {
    sound = sound && saved.incumbent->size() == static_cast<std::size_t>(model.nodes);
    for (int i = 0; sound && i < model.nodes; ++i) check({i, (*saved.incumbent)[i]});
  }
  for (const Subproblem& subproblem : saved.open) {
    sound = sound && !std::isnan(subproblem.bound);
    for (Assignment a : subproblem.taken) check(a);
    for (Assignment a : subproblem.banned) check(a);
  }
  if (!sound) throw BadSavedSearch("it is damaged: it has a number that is out of range");
}

}  // namespace

bool Monitor::has_branched() const {
  if (!options_.resume) return false;
  const std::vector<Subproblem>& open = options_.resume->open;
  return open.size() != 1 || !open[0].taken.empty() || !open[0].banned.empty();
}

bool Monitor::hurried() const {
  const double share = tuning::root::kResumedShare;
  const auto most = static_cast<double>(options_.max_iterations.value_or(kEndless));
  return resumed() && options_.branch && options_.turn == 0 &&
         (budget.elapsed() > share * options_.time_limit.value_or(kInfinity) ||
          static_cast<double>(iterations_) > share * most);
}

void Monitor::resume() {
  if (!saved() && !options_.resume) return;
  fingerprint_ = fingerprint(model_, options_);
  if (!options_.resume) return;
  const SavedSearch& saved = *options_.resume;
  if (saved.problem != fingerprint_)
    throw BadSavedSearch(
        "it belongs to another problem, with other costs, fixed, forbidden or matches");
  check_saved(model_, saved);
  Sum bound = closed_of(saved);
  for (const Subproblem& subproblem : saved.open) bound = std::min(bound, Sum(subproblem.bound));
  // No callback hears of these two, as it might halt the solve between them.
  if (const Sum energy = saved.incumbent ? model_.energy(*saved.incumbent) : kInfinity;
      energy < bounds_.energy() && keeps_rules(*saved.incumbent)) {
    incumbent_ = *saved.incumbent;
    bounds_.lower_energy(energy);
    ledger.found_matching("checkpoint");
  }
  if (bounds_.raise_bound(bound)) ledger.found_bound("checkpoint");
}

// What was closed under a lower cutoff or a wider tolerance may be open again, and is anywhere.
std::vector<Subproblem> Monitor::open_subproblems() {
  if (!options_.resume || !bounds_.closed_by(closed_of(*options_.resume)))
    return {{{}, {}, -kInfinity, true}};
  set_aside_ = closed_of(*options_.resume);
  std::vector<Subproblem> open = options_.resume->open;
  if (transposed_)
    for (Subproblem& subproblem : open) subproblem = transposed(std::move(subproblem));
  return open;
}

void Monitor::track(std::function<Frontier()> frontier, std::string engine) {
  frontier_engine_ = std::move(engine);
  frontier_ = [frontier = std::move(frontier), turned = transposed_] {
    Frontier left = frontier();
    if (turned)
      for (Subproblem& subproblem : left.open) subproblem = transposed(std::move(subproblem));
    return left;
  };
}

SavedSearch Monitor::snapshot() const {
  const Bounds& bounds = whole();
  SavedSearch saved = options_.resume.value_or(SavedSearch{0, {}, {{{}, {}, -kInfinity, true}}});
  saved.problem = fingerprint_;
  saved.work += budget.spent() + 1;
  if (bounds.has_matching()) saved.incumbent = user_incumbent();
  Sum closed = closed_of(saved);
  if (bounds.closed()) {
    saved.open.clear();
    closed = bounds.bound();
  } else if (frontier_) {
    Frontier left = frontier_();
    saved.open = std::move(left.open);
    saved.engine = frontier_engine_;
    closed = bounds.rounded_up(std::min({left.closed, set_aside_, bounds.wanted()}));
  }
  closed = std::max(closed, bounds.bound());
  const double high = closed.rounded_down();
  saved.closed = {high, std::isfinite(high) ? (closed + -high).rounded_down() : 0};
  for (Subproblem& subproblem : saved.open)
    subproblem.bound = std::max(subproblem.bound, bounds.bound().rounded_down());
  return saved;
}

void Monitor::pause_if_due(Work in_tree) const {
  const Work turn = options_.workers ? tuning::tree::kBeforeWorkers : options_.turn;
  if (turn == 0 || !may_pause || !frontier_ || !saved() || in_tree < turn) return;
  const Work other = options_.workers ? 0 : budget.spent() - in_tree;
  if (in_tree >= tuning::root::kTreeBeforePause * other) throw Pause{};
}

}  // namespace ugm
