#include "search/prover.hpp"

#include "core/tuning.hpp"

namespace ugm {
namespace {

// Half of the allowed gap is for the search, and half for rounding to the grid.
Precision precision_of(const Task& task) {
  const Grid& grid = task.grid;
  const double slack = grid.exact() ? 0 : task.monitor.certificate().allowed_gap() / 2;
  return {grid.grain(), grid.blur(), std::min(grid.steps_in(slack), grid.ceiling())};
}

}  // namespace

Prover::Prover(const Task& task, std::shared_ptr<Relaxation> root, ImproverFactory improvers)
    : task_(task),
      monitor_(task.monitor),
      root_(std::move(root)),
      precision_(precision_of(task)),
      heuristics_(task, std::move(improvers)),
      crew_(task, heuristics_),
      forest_{hint_, nullptr, task.options.tree_bytes},
      first_bound_(task.grid.beyond(monitor_.certificate().bound())) {}

bool Prover::ascend() {
  monitor_.count_iterations();
  const bool rising = root_->ascend(limit(), monitor_.budget);
  bound_ = std::max(bound_, precision_.round_up(root_->bound()));
  report(bound_);
  return rising;
}

bool Prover::improve(double share) {
  if (done() || !heuristics_.step(share)) return false;
  report(bound_);
  return true;
}

void Prover::accept(const std::optional<Matching>& matching) {
  if (!matching) return;
  if (matching->total == kNoMatching) return report(kNoMatching);
  if (matching->total < limit()) publish(matching->picks);
  report(bound_);
}

// Offers the best matching with these nodes changed.
void Prover::publish(const std::vector<Pick>& picks) {
  Labeling labeling = monitor_.best();
  if (labeling.empty() && picks.size() < static_cast<std::size_t>(task_.model.nodes)) return;
  labeling.resize(task_.model.nodes);
  for (const auto& [node, label] : picks) labeling[node] = label;
  if (labeling != monitor_.best()) monitor_.offer(labeling);
}

void Prover::report(Total bound) {
  bound = precision_.round_up(bound);
  monitor_.raise_bound(bound < limit() ? task_.grid.energy(bound) : kInfinity);
}

void Prover::finish(std::vector<Pick> ties) { ties_ = std::move(ties); }

void Prover::plant_tree() {
  symmetry_.emplace(task_.model, monitor_.budget);
  if (!symmetry_->trivial()) forest_.symmetry = &*symmetry_;
  if (task_.model.koopmans)  // any other model has lost what disagrees with them
    for (const auto& [node, label] : task_.options.fixed) forest_.fixed.push_back({node, label});
  hint_ = monitor_.best();
  tree_.emplace(root_, forest_, precision_, !symmetry_->trivial());
}

Crew& Prover::crew() {
  using namespace tuning::heuristics;
  crew_.heuristic_share =
      std::min(most_heuristic_share, std::clamp(relative_gap() / 2, kLeastShare, kMostShare));
  return crew_;
}

void Prover::search(Work work) {
  if (done() || work <= 0) return;
  if (!tree_) plant_tree();
  for (const Work start = monitor_.budget.spent();
       !done() && monitor_.budget.spent() - start < work;) {
    hint_ = monitor_.best();
    tree_->goal.ceiling = limit();
    if (const std::vector<Pick> found = tree_->advance(crew()); !found.empty()) publish(found);
    report(std::max(bound_, tree_->bound()));
    if (tree_->finished()) finish(tree_->goal.ties.picks());
    if (!done()) crew_.settle();
  }
}

void Prover::renew_tree() {
  if (tree_) tree_->cool();
}

void Prover::ascend_root() {
  for (bool rising = true; rising && !done();) {
    rising = ascend();
    if (!done()) accept(root_->round(limit(), monitor_.budget));
    while (improve(tuning::heuristics::kRootShare)) {
    }
  }
}

Outcome Prover::run() {
  using namespace tuning::schedule;
  Total before = kNoBound;
  for (int idle = 0; !done();) {
    ascend_root();
    if (task_.options.branch) search(kEndless);
    idle = static_cast<double>(bound_ - before) > kIdleAlone * gap() ? 0 : idle + 1;
    if (!done() && idle >= kIdleRoundsTightening) return {true};
    before = bound_;
  }
  return outcome();
}

Outcome Prover::outcome() const {
  if (monitor_.certificate().closed()) return {};
  if (ties_ && task_.grid.exact()) return {true};
  Selection keep(task_.model, false);
  if (ties_) {
    for (const auto& [node, label] : *ties_) keep.insert(task_.model, node, label);
  } else {
    for (const auto& [pick, cost] : root_->reduced_costs())
      keep.insert(task_.model, pick.node, pick.label);
  }
  return {false, std::move(keep)};
}

}  // namespace ugm
