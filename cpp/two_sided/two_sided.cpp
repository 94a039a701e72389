#include "two_sided/two_sided.hpp"

#include <algorithm>
#include <cmath>

#include "two_sided/halpern.hpp"
#include "two_sided/local_search.hpp"
#include "two_sided/proof.hpp"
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
  const auto middle = sample.begin() + static_cast<std::ptrdiff_t>(sample.size() / 2);
  std::nth_element(sample.begin(), middle, sample.end());
  return static_cast<double>(*middle);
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

TwoSided::TwoSided(const Model& model, const Survey& survey, const Grid& grid,
                   const KernelSet& kernels, Budget& budget)
    : terms_(std::make_shared<const Terms>(model, survey, grid, budget)),
      kernels_(&kernels.saddle),
      region_(whole_region(*terms_, budget)) {}

// Kills the rivals of every node's only pick, and the rewards of dead picks. Returns whether every
// node has a pick left.
bool TwoSided::propagate(Budget& budget) {
  const Program& program = *region_.program;
  std::uint8_t* alive = region_.point.pick_alive.data();
  budget.spend(50 + 2 * program.size());
  const std::vector<int>& first = program.picks.first;
  std::vector<int> count(program.picks.nodes), decided;
  for (int i = 0; i < program.picks.nodes; ++i) {
    count[i] = static_cast<int>(std::count(alive + first[i], alive + first[i + 1], 1));
    if (count[i] == 0) return false;
    if (count[i] == 1) decided.push_back(i);
  }
  for (std::size_t k = 0; k < decided.size(); ++k) {
    int only = first[decided[k]];
    while (!alive[only]) ++only;
    for (int rival : program.line_picks[program.label_line(only)]) {
      if (rival == only || !std::exchange(alive[rival], 0)) continue;
      const int node = program.picks.node[rival];
      if (--count[node] == 0) return false;
      if (count[node] == 1) decided.push_back(node);
    }
  }
  open_nodes_ = program.picks.nodes - static_cast<int>(decided.size());
  Work left = std::accumulate(count.begin(), count.end(), Work{0});
  std::uint8_t* reward_alive = region_.point.reward_alive.data();
  for (std::size_t e = 0; e < program.rewards.size(); ++e) {
    reward_alive[e] &= alive[program.rewards[e].pick[0]] & alive[program.rewards[e].pick[1]];
    left += reward_alive[e];
  }
  alive_ = left;
  return settled_ = true;
}

// A penalty tells far more once it is folded into a pick's cost.
void TwoSided::compact_if_it_pays(Budget& budget) {
  const Program& program = *region_.program;
  const auto size = static_cast<double>(program.rewards.size() + program.picks.size());
  const bool decided_penalties = !program.penalties.empty() && open_nodes_ < program.picks.nodes;
  if (static_cast<double>(alive_) > tuning::kCompactBelow * size && !decided_penalties) return;
  region_ = compacted(region_, budget);
  layout_.reset();
  alive_ = static_cast<Work>(region_.program->rewards.size()) + region_.program->picks.size();
}

bool TwoSided::close() {
  empty_ = true;
  open_nodes_ = 0;
  bound_ = kNoMatching;
  return false;
}

// The first iteration only counts, which is enough for cliques and many small graphs.
bool TwoSided::ascend(Total limit, Budget& budget) {
  if (empty_ || (!settled_ && !propagate(budget))) return close();
  const bool counted = balance_ > 0;
  if (counted && open_nodes_ > 0) run(budget);
  const Work was_alive = alive_;
  if (open_nodes_ > 0 && !prove(limit, budget)) return false;
  if (open_nodes_ > 0) return worth_another_run(limit, was_alive);
  bound_ = terms_->total(only_matching());
  reduced_.assign(region_.program->picks.size(), 0);
  return false;
}

void TwoSided::run(Budget& budget) {
  compact_if_it_pays(budget);
  const Program& program = *region_.program;
  if (!layout_) layout_ = std::make_shared<const Layout>(program, budget);
  balance_ = run_halpern(program, *layout_, *kernels_, balance_, region_.point, budget);
  guess_.clear();
  ++runs_;
}

// Takes the bound that the prices prove, and prunes. Returns whether the region is still open.
bool TwoSided::prove(Total limit, Budget& budget) {
  const Program& program = *region_.program;
  Point& point = region_.point;
  Proof proof(program, point, budget);
  if (proof.bound == kNoMatching) return close();
  bound_ = on_grid(program, proof.bound);
  if (balance_ == 0) {
    balance_ = tuning::kFirstBalance * typical_cost(program, proof.reduced);
    for (int pick : proof.assignment) guess_.push_back(program.origin[pick]);
  }
  for (int line = 0; line < program.first_penalty_line(); ++line)
    point.prices.line[line] =
        std::clamp(proof.prices.line[line], -program.most_line_price, program.most_line_price);
  if (bound_ < limit) proof.prune(reaching(program, limit), point, budget);
  reduced_ = std::move(proof.reduced);
  return bound_ < limit && (propagate(budget) || close());
}

bool TwoSided::worth_another_run(Total limit, Work was_alive) {
  const auto rise = static_cast<double>(bound_ - best_bound_);
  const double share = restricted_ ? tuning::kRiseInRegion : tuning::kRiseAtRoot;
  const bool paid = rise > share * static_cast<double>(limit - bound_) ||
                    static_cast<double>(alive_) < tuning::kShrink * static_cast<double>(was_alive);
  best_bound_ = std::max(best_bound_, bound_);
  idle_runs_ = paid ? 0 : idle_runs_ + 1;
  return idle_runs_ < (restricted_ ? tuning::kPatienceInRegion : tuning::kPatienceAtRoot);
}

std::vector<ReducedCost> TwoSided::reduced_costs() const {
  std::vector<ReducedCost> all;
  if (empty_) return all;
  const Program& program = *region_.program;
  for (int pick : program.fixed) all.push_back({terms_->in_model(pick), 0});
  for (int a = 0; a < program.picks.size(); ++a)
    if (region_.point.pick_alive[a])
      all.push_back({terms_->in_model(program.origin[a]), on_grid(program, reduced_[a])});
  return all;
}

void TwoSided::restrict(Pick pick, bool take) {
  const Program& program = *region_.program;
  std::vector<std::uint8_t>& alive = region_.point.pick_alive;
  settled_ = false;
  restricted_ = true;
  best_bound_ = kNoBound;
  idle_runs_ = 0;
  const int wanted = terms_->find(pick);
  const auto found = std::lower_bound(program.origin.begin(), program.origin.end(), wanted);
  if (found == program.origin.end() || *found != wanted) {
    empty_ |= take != (std::count(program.fixed.begin(), program.fixed.end(), wanted) > 0);
    return;
  }
  const auto a = static_cast<int>(found - program.origin.begin());
  if (!take) alive[a] = false;
  if (take)
    for (int other : program.line_picks[program.picks.node[a]]) alive[other] &= other == a;
}

Choice TwoSided::only_matching() const {
  const Program& program = *region_.program;
  Choice choice(terms_->picks.nodes);
  for (int pick : program.fixed) choice[terms_->picks.node[pick]] = pick;
  for (int a = 0; a < program.picks.size(); ++a)
    if (region_.point.pick_alive[a])
      choice[terms_->picks.node[program.origin[a]]] = program.origin[a];
  return choice;
}

std::optional<Matching> TwoSided::round(Total cutoff, Budget& budget) const {
  if (empty_) return std::nullopt;
  if (open_nodes_ == 0) return terms_->matching(only_matching(), bound_);
  LocalSearch search(*terms_, budget);
  for (int pick : guess_.empty() ? likeliest_picks(region_, nullptr, budget) : guess_)
    search.take(pick);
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

// A pick that is undecided but earns much, so that the bound rises without it too.
std::optional<Pick> TwoSided::branching_pick(Total, Budget& budget) const {
  if (open_nodes_ == 0) return std::nullopt;
  const Program& program = *region_.program;
  const Point& point = region_.point;
  budget.spend(50 + 3 * program.size());
  std::vector<double> earned(program.picks.size());
  for (std::size_t e = 0; e < program.rewards.size(); ++e)
    for (int pick : program.rewards[e].pick)
      earned[pick] += point.y[e] * static_cast<double>(program.rewards[e].worth);
  int best = kNone;
  double most = -1;
  for (int i = 0; i < program.picks.nodes; ++i) {
    const auto alive = point.pick_alive.begin();
    const int first = program.picks.first[i], end = program.picks.first[i + 1];
    if (std::count(alive + first, alive + end, 1) < 2) continue;
    for (int a = first; a < end; ++a) {
      const double x = std::min(point.x[a], 1 - tuning::kLeastAmount);
      const double score =
          std::sqrt(x * (1 - x)) * (earned[a] + tuning::kLeastEarned * balance_ * x);
      if (alive[a] && score > most) best = a, most = score;
    }
  }
  return terms_->in_model(program.origin[best]);
}

std::size_t TwoSided::bytes() const {
  const Point& point = region_.point;
  return region_.program->bytes() + (layout_ ? layout_->bytes() : 0) + 13 * point.x.size() +
         5 * point.y.size() + 8 * (point.prices.star.size() + point.prices.line.size());
}

}  // namespace ugm::two_sided
