#include "two_sided/relaxation.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantile.hpp"
#include "two_sided/dual_bound.hpp"
#include "two_sided/halpern.hpp"
#include "two_sided/local_search.hpp"
#include "two_sided/rounding.hpp"

namespace ugm::two_sided {
namespace {

// The median of a sample of the rewards or, if there is none, of the positive reduced costs.
double typical_cost(const Program& program, const std::vector<Total>& reduced) {
  constexpr std::size_t kSample = 31;
  std::vector<Total> sample;
  sample.reserve(kSample);
  for (std::size_t e = 0; e < program.rewards.size(); e += program.rewards.size() / kSample + 1)
    sample.push_back(program.rewards[e].worth);
  if (sample.empty())
    std::copy_if(reduced.begin(), reduced.end(), std::back_inserter(sample),
                 [](Total cost) { return cost > 0; });
  if (sample.empty())
    return program.penalties.empty() ? 1 : static_cast<double>(program.penalties[0].cost);
  return static_cast<double>(median(sample));
}

// A total of the program on the grid, and the least total of the program that reaches one there.
Total on_grid(const Program& program, Total total) {
  const Total far = kNoMatching >> program.shift;
  return std::clamp(total, -far, far) * (Total{1} << program.shift);
}

Total reaching(const Program& program, Total limit) {
  return ((std::max<Total>(limit, 0) - 1) >> program.shift) + 1;
}

}  // namespace

TwoSided::TwoSided(const Model& model, const CostStatistics& statistics, const Grid& grid,
                   const KernelSet& kernels, Budget& budget)
    : terms_(std::make_shared<const Terms>(model, statistics, grid, budget)),
      kernels_(&kernels.saddle),
      subprogram_(root_program(*terms_, budget)) {}

// Kills the rivals of every node's only assignment, and the rewards of dead assignments. Returns
// whether every node has an assignment left.
bool TwoSided::propagate(Budget& budget) {
  const Program& program = *subprogram_.program;
  std::uint8_t* alive = subprogram_.point.assignment_alive.data();
  budget.spend(50 + 2 * program.size());
  const std::vector<int>& first = program.assignments.first;
  std::vector<int> count(program.assignments.nodes), decided;
  for (int i = 0; i < program.assignments.nodes; ++i) {
    count[i] = static_cast<int>(std::count(alive + first[i], alive + first[i + 1], 1));
    if (count[i] == 0) return false;
    if (count[i] == 1) decided.push_back(i);
  }
  for (std::size_t k = 0; k < decided.size(); ++k) {
    int only = first[decided[k]];
    while (!alive[only]) ++only;
    for (int rival : program.row_assignments[program.label_row(only)]) {
      if (rival == only || !std::exchange(alive[rival], 0)) continue;
      const int node = program.assignments.node[rival];
      if (--count[node] == 0) return false;
      if (count[node] == 1) decided.push_back(node);
    }
  }
  undecided_nodes_ = program.assignments.nodes - static_cast<int>(decided.size());
  Work left = std::accumulate(count.begin(), count.end(), Work{0});
  std::uint8_t* reward_alive = subprogram_.point.reward_alive.data();
  for (std::size_t e = 0; e < program.rewards.size(); ++e) {
    reward_alive[e] &=
        alive[program.rewards[e].assignment[0]] & alive[program.rewards[e].assignment[1]];
    left += reward_alive[e];
  }
  alive_ = left;
  return settled_ = true;
}

// A penalty tells far more once it is folded into an assignment's cost.
void TwoSided::compact_if_it_pays(Budget& budget) {
  const Program& program = *subprogram_.program;
  const auto size = static_cast<double>(program.rewards.size() + program.assignments.size());
  const bool decided_penalties =
      !program.penalties.empty() && undecided_nodes_ < program.assignments.nodes;
  if (static_cast<double>(alive_) > tuning::kCompactBelow * size && !decided_penalties) return;
  subprogram_ = compacted(subprogram_, budget);
  layout_.reset();
  alive_ = static_cast<Work>(subprogram_.program->rewards.size()) +
           subprogram_.program->assignments.size();
}

bool TwoSided::close() {
  empty_ = true;
  undecided_nodes_ = 0;
  bound_ = kNoMatching;
  return false;
}

// The first iteration only counts, which is enough for cliques and many small graphs.
bool TwoSided::ascend(Total limit, Budget& budget) {
  if (empty_ || (!settled_ && !propagate(budget))) return close();
  const bool counted = balance_ > 0;
  if (counted && undecided_nodes_ > 0) run(budget);
  const Work was_alive = alive_;
  if (undecided_nodes_ > 0 && !prove(limit, budget)) return false;
  if (undecided_nodes_ > 0) return worth_another_run(limit, was_alive);
  bound_ = terms_->total(only_matching());
  reduced_.assign(subprogram_.program->assignments.size(), 0);
  return false;
}

void TwoSided::run(Budget& budget) {
  compact_if_it_pays(budget);
  const Program& program = *subprogram_.program;
  if (!layout_) layout_ = std::make_shared<const Layout>(program, budget);
  balance_ = run_halpern(program, *layout_, *kernels_, balance_, subprogram_.point, budget);
  guess_.clear();
  ++runs_;
}

// Takes the bound that the dual values prove, and prunes. Returns whether anything is left.
bool TwoSided::prove(Total limit, Budget& budget) {
  const Program& program = *subprogram_.program;
  Point& point = subprogram_.point;
  DualBound proven(program, point, budget);
  if (proven.bound == kNoMatching) return close();
  bound_ = on_grid(program, proven.bound);
  if (balance_ == 0) {
    balance_ = tuning::kFirstBalance * typical_cost(program, proven.reduced);
    for (int assignment : proven.matching) guess_.push_back(program.origin[assignment]);
  }
  for (int row = 0; row < program.first_penalty_row(); ++row)
    point.duals.row[row] =
        std::clamp(proven.duals.row[row], -program.most_row_dual, program.most_row_dual);
  if (bound_ < limit) proven.prune(reaching(program, limit), point, budget);
  reduced_ = std::move(proven.reduced);
  return bound_ < limit && (propagate(budget) || close());
}

bool TwoSided::worth_another_run(Total limit, Work was_alive) {
  const auto rise = static_cast<double>(bound_ - best_bound_);
  const double share = restricted_ ? tuning::kRiseInSubproblem : tuning::kRiseAtRoot;
  const bool paid = rise > share * static_cast<double>(limit - bound_) ||
                    static_cast<double>(alive_) < tuning::kShrink * static_cast<double>(was_alive);
  best_bound_ = std::max(best_bound_, bound_);
  idle_runs_ = paid ? 0 : idle_runs_ + 1;
  return idle_runs_ < (restricted_ ? tuning::kPatienceInSubproblem : tuning::kPatienceAtRoot);
}

std::vector<ReducedCost> TwoSided::reduced_costs() const {
  std::vector<ReducedCost> all;
  if (empty_) return all;
  const Program& program = *subprogram_.program;
  for (int assignment : program.fixed) all.push_back({terms_->in_model(assignment), 0});
  for (int a = 0; a < program.assignments.size(); ++a)
    if (subprogram_.point.assignment_alive[a])
      all.push_back({terms_->in_model(program.origin[a]), on_grid(program, reduced_[a])});
  return all;
}

void TwoSided::restrict(Assignment assignment, bool take) {
  const Program& program = *subprogram_.program;
  std::vector<std::uint8_t>& alive = subprogram_.point.assignment_alive;
  settled_ = false;
  restricted_ = true;
  best_bound_ = kNoBound;
  idle_runs_ = 0;
  const int wanted = terms_->find(assignment);
  const auto found = std::lower_bound(program.origin.begin(), program.origin.end(), wanted);
  if (found == program.origin.end() || *found != wanted) {
    empty_ |= take != (std::count(program.fixed.begin(), program.fixed.end(), wanted) > 0);
    return;
  }
  const auto a = static_cast<int>(found - program.origin.begin());
  if (!take) alive[a] = false;
  if (take)
    for (int other : program.row_assignments[program.assignments.node[a]])
      alive[other] &= other == a;
}

Choice TwoSided::only_matching() const {
  const Program& program = *subprogram_.program;
  Choice choice(terms_->assignments.nodes);
  for (int assignment : program.fixed) choice[terms_->assignments.node[assignment]] = assignment;
  for (int a = 0; a < program.assignments.size(); ++a)
    if (subprogram_.point.assignment_alive[a])
      choice[terms_->assignments.node[program.origin[a]]] = program.origin[a];
  return choice;
}

std::optional<Matching> TwoSided::round(Total cutoff, Budget& budget) const {
  if (empty_) return std::nullopt;
  if (undecided_nodes_ == 0) return terms_->matching(only_matching(), bound_);
  LocalSearch search(*terms_, budget);
  for (int assignment :
       guess_.empty() ? likeliest_assignments(subprogram_, nullptr, budget) : guess_)
    search.take(assignment);
  if (!search.complete()) return std::nullopt;
  search.descend();
  if (search.total() >= cutoff) return std::nullopt;
  return terms_->matching(search.choice(), search.total());
}

std::optional<Matching> TwoSided::restriction(const Labeling& labeling) const {
  const Choice choice = terms_->choice_of(labeling);
  if (choice.empty()) return std::nullopt;
  return terms_->matching(choice, terms_->total(choice));
}

// An assignment that is undecided but earns much, so that the bound rises without it too.
std::optional<Assignment> TwoSided::branching_assignment(Total, Budget& budget) const {
  if (undecided_nodes_ == 0) return std::nullopt;
  const Program& program = *subprogram_.program;
  const Point& point = subprogram_.point;
  budget.spend(50 + 3 * program.size());
  std::vector<double> earned(program.assignments.size());
  for (std::size_t e = 0; e < program.rewards.size(); ++e)
    for (int assignment : program.rewards[e].assignment)
      earned[assignment] += point.y[e] * static_cast<double>(program.rewards[e].worth);
  int best = kNone;
  double most = -1;
  for (int i = 0; i < program.assignments.nodes; ++i) {
    const auto alive = point.assignment_alive.begin();
    const int first = program.assignments.first[i], end = program.assignments.first[i + 1];
    if (std::count(alive + first, alive + end, 1) < 2) continue;
    for (int a = first; a < end; ++a) {
      const double x = std::min(point.x[a], 1 - tuning::kLeastPrimal);
      const double score =
          std::sqrt(x * (1 - x)) * (earned[a] + tuning::kLeastEarned * balance_ * x);
      if (alive[a] && score > most) best = a, most = score;
    }
  }
  return terms_->in_model(program.origin[best]);
}

std::size_t TwoSided::bytes() const {
  const Point& point = subprogram_.point;
  return subprogram_.program->bytes() + (layout_ ? layout_->bytes() : 0) + 13 * point.x.size() +
         5 * point.y.size() + 8 * (point.duals.linking.size() + point.duals.row.size());
}

}  // namespace ugm::two_sided
