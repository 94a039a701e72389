#include "search/prover.hpp"

#include "search/tuning.hpp"

namespace ugm {
namespace {

// Half of the allowed gap is for the search, and half for rounding to the grid.
Precision precision_of(const Task& task) {
  const Grid& grid = task.grid;
  const double slack = grid.exact() ? 0 : task.monitor.bounds().allowed_gap() / 2;
  return {grid.objective_step(), grid.rounding(), std::min(grid.steps_in(slack), grid.ceiling())};
}

}  // namespace

Prover::Prover(const Task& task, std::shared_ptr<Relaxation> root, ImproverFactory improvers)
    : task_(task),
      monitor_(task.monitor),
      root_(std::move(root)),
      precision_(precision_of(task)),
      heuristics_(task, std::move(improvers)),
      scheduler_(task, heuristics_),
      context_{hint_, nullptr, task.options.tree_bytes},
      start_(monitor_.budget.spent()),
      first_bound_(task.grid.beyond(monitor_.bounds().bound())) {
  monitor_.outlook.expect(std::nullopt);
}

bool Prover::ascend() {
  monitor_.count_iterations();
  const bool rising = root_->ascend(limit(), monitor_.budget);
  bound_ = std::max(bound_, precision_.round_up(root_->bound()));
  report(bound_);
  return rising;
}

bool Prover::improve(double share) {
  look_ahead();
  if (done() || !heuristics_.step(share)) return false;
  report(bound_);
  return true;
}

void Prover::accept(const std::optional<Matching>& matching, const char* method) {
  if (!matching) return;
  if (matching->total == kNoMatching) return report(kNoMatching);
  if (matching->total < limit()) publish(matching->assignments, method);
  report(bound_);
}

// Offers the best matching with these nodes changed.
void Prover::publish(const std::vector<Assignment>& assignments, const char* method) {
  Labeling labeling = monitor_.incumbent();
  if (labeling.empty() && assignments.size() < static_cast<std::size_t>(task_.model.nodes)) return;
  labeling.resize(task_.model.nodes);
  for (const auto& [node, label] : assignments) labeling[node] = label;
  if (labeling != monitor_.incumbent()) monitor_.offer(labeling, method);
}

void Prover::report(Total bound, const char* method) {
  bound = precision_.round_up(bound);
  reported_ = std::max(reported_, bound);
  monitor_.raise_bound(bound < limit() ? task_.grid.energy(bound) : kInfinity, method);
}

void Prover::finish(std::vector<Assignment> ties) { ties_ = std::move(ties); }

// Saved subproblems have lost mirror images under the original model's symmetries. Those of another
// model might lose the last image.
void Prover::plant_tree() {
  symmetry_.emplace(task_.model, monitor_.budget);
  const bool symmetric = !symmetry_->trivial() && (task_.original || !monitor_.has_branched());
  if (symmetric) context_.symmetry = &*symmetry_;
  hint_ = monitor_.incumbent();
  planted_at_ = monitor_.budget.spent() - hunted_;
  tree_ = std::make_shared<Tree>(root_, context_, precision_, symmetric);
  if (task_.options.resume) tree_->start_from(monitor_.open_subproblems(), task_.grid);
  monitor_.ledger.count_subproblems(1);
  // On a coarser grid, subproblems are closed that a finer one has yet to search.
  if (monitor_.saved() && 2 * task_.grid.rounding_loss() <= monitor_.bounds().allowed_gap())
    let_monitor_track();
}

void Prover::let_monitor_track() {
  context_.listed = true;
  const auto frontier = [tree = tree_, grid = task_.grid, original = task_.original] {
    const auto energy = [&](Total total) {
      return total < grid.ceiling() ? grid.energy(total) : kInfinity;
    };
    Frontier left{{}, energy(tree->goal.bound())};
    for (auto& [subproblem, bound] : tree->list()) {
      subproblem.bound = energy(bound).rounded_down();
      subproblem.symmetric &= original;
      left.open.push_back(std::move(subproblem));
    }
    return left;
  };
  monitor_.track(frontier, monitor_.ledger.engine());
}

Scheduler& Prover::scheduler() {
  using namespace tuning::heuristics;
  scheduler_.heuristic_share =
      std::min(most_heuristic_share, std::clamp(relative_gap() / 2, kLeastShare, kMostShare));
  return scheduler_;
}

double Prover::fading_share() {
  using namespace tuning::heuristics;
  const Work spent = monitor_.budget.spent();
  if (const Sum energy = monitor_.bounds().energy(); energy < noted_) {
    noted_at_ = noted_ < kInfinity ? spent : start_;
    noted_ = energy;
  }
  return std::max(kFadedShare,
                  static_cast<double>(kPersistence * noted_at_) / static_cast<double>(spent + 1));
}

void Prover::search(Work work) {
  if (done() || work <= 0) return;
  if (!tree_) plant_tree();
  for (const Work start = monitor_.budget.spent();
       !done() && monitor_.budget.spent() - start < work;) {
    hint_ = monitor_.incumbent();
    tree_->goal.ceiling = limit();
    const Work before = monitor_.budget.spent();
    if (!tree_->finished())
      if (const std::vector<Assignment> found = tree_->advance(scheduler()); !found.empty())
        publish(found, "tree");
    report(std::max(bound_, tree_->bound()), "tree");
    if (tree_->finished()) finish(tree_->goal.ties.assignments());
    if (done()) return;
    scheduler_.settle();
    monitor_.pause_if_due(in_tree_ += monitor_.budget.spent() - before);
    look_ahead();
    if (monitor_.outlook.calls_for_trial()) return;
  }
}

void Prover::renew_tree() {
  if (tree_) tree_->cool();
}

void Prover::ascend_root() {
  for (bool rising = true; rising && !done();) {
    rising = ascend() && !monitor_.hurried();
    if (!done()) accept(root_->round(limit(), monitor_.budget));
    while (improve(tuning::heuristics::kRootShare)) {
    }
  }
}

Outcome Prover::run() {
  using namespace tuning::root;
  Total before = kNoBound;
  for (int idle = 0; !done();) {
    ascend_root();
    if (task_.options.branch) search(kEndless);
    idle = static_cast<double>(bound_ - before) > kIdleGain * gap() ? 0 : idle + 1;
    if (!done() && idle >= kIdleRounds) return {true};
    before = bound_;
  }
  return outcome();
}

Outcome Prover::outcome() const {
  if (monitor_.bounds().closed()) return {};
  if (ties_ && task_.grid.exact()) return {true};
  Selection keep(task_.model, false);
  if (ties_) {
    for (const auto& [node, label] : *ties_) keep.insert(task_.model, node, label);
  } else {
    for (const auto& [assignment, cost] : root_->reduced_costs())
      keep.insert(task_.model, assignment.node, assignment.label);
  }
  return {false, std::move(keep)};
}

}  // namespace ugm
