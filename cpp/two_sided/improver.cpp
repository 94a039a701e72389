#include "two_sided/improver.hpp"

#include "core/quantile.hpp"
#include "two_sided/rounding.hpp"

namespace ugm::two_sided {
namespace {

// The median of the best rewards of a matching's assignments.
double typical_reward(const Terms& terms, const Choice& choice) {
  std::vector<Total> rewards;
  for (int assignment : choice)
    if (terms.lowest_term[assignment] < 0) rewards.push_back(-terms.lowest_term[assignment]);
  return rewards.empty() ? 1 : static_cast<double>(median(rewards));
}

}  // namespace

std::optional<Labeling> Diver::step(const Labeling& best, Budget& budget) {
  if (best != given_) {
    given_ = best;
    budget.spend(terms_.total_work());
    const Choice choice = terms_.choice_of(best);
    given_total_ = choice.empty() ? kNoMatching : terms_.total(choice);
    if (given_total_ < total_) current_ = choice, total_ = given_total_;
  }
  const Work start = budget.spent();
  const bool diving = root_.runs() >= tuning::kRunsBeforeDives && root_.undecided_nodes() > 0 &&
                      dive_work_ <= tuning::kDivesToLocal * local_work_;
  const bool believing = beliefs_are_due();
  if (believing)
    annealing_ ? anneal(budget) : believe(budget);
  else if (diving)
    dive(budget);
  else if (current_.empty() || (root_.runs() > 0 && random_.below(2) == 0))
    round(root_.subprogram(), budget);
  else
    kick(budget);
  (believing ? belief_work_ : diving ? dive_work_ : local_work_) += budget.spent() - start;

  if (total_ >= given_total_) return std::nullopt;
  Labeling found;
  for (int assignment : current_) found.push_back(terms_.in_model(assignment).label);
  return found;
}

bool Diver::beliefs_are_due() const {
  using namespace tuning;
  const Work others = dive_work_ + local_work_ + kDiveWork * root_.subprogram().program->size();
  return others >= kBeforeBeliefs && belief_work_ <= kBeliefsToOthers * others &&
         !current_.empty() && root_.runs() >= kRunsBeforeDives &&
         terms_.pairs <= std::min(kFewTerms * terms_.assignments.size(), kMostBeliefTerms) &&
         static_cast<double>(total_ - root_.bound()) >= kWideGap * static_cast<double>(total_);
}

void Diver::believe(Budget& budget) {
  using namespace tuning;
  const Work end = budget.spent() + kWideGapStep;
  const double reward = typical_reward(terms_, current_);
  if (!beliefs_) {
    beliefs_.emplace(terms_, reward, random_.next(), budget);
    believed_ = current_, believed_total_ = kNoMatching;
  }
  while (beliefs_->sweeps() < kBeliefSweeps) {
    if (budget.spent() >= end) return;
    beliefs_->sweep(budget);
    const int sweeps = beliefs_->sweeps();
    if (2 * sweeps < kBeliefSweeps || sweeps % kSweepsPerRounding != 0) continue;
    LocalSearch search(terms_, budget);
    for (int assignment : beliefs_->likeliest(budget)) search.take(assignment);
    if (finish(search) && search.total() < believed_total_)
      believed_ = search.choice(), believed_total_ = search.total();
  }
  beliefs_.reset();
  const Work length = std::clamp(belief_work_ / 2, kShortestAnnealing, kLongestAnnealing);
  annealing_.emplace(terms_, std::move(believed_), reward, length, random_.next());
}

void Diver::anneal(Budget& budget) {
  const bool running = annealing_->advance(tuning::kWideGapStep, budget);
  LocalSearch search(terms_, budget);
  for (int assignment : annealing_->best()) search.take(assignment);
  finish(search);
  if (!running) annealing_.reset();
}

// Fixes some undecided nodes at their likeliest labels, solves for the rest, and repeats.
void Diver::dive(Budget& budget) {
  budget.spend(root_.subprogram().program->size());
  TwoSided rest = root_;
  const double share = tuning::kLeastDiveShare + tuning::kDiveShareRange * random_.uniform();
  const auto limit = [&] { return total_ - terms_.objective_step + 1; };
  while (rest.undecided_nodes() > 0) {
    std::vector<int> assignments = likeliest_assignments(rest.subprogram(), &random_, budget);
    const auto left = static_cast<int>((1 - share) * rest.undecided_nodes());
    const int was_undecided = rest.undecided_nodes();
    assignments.resize(std::min<std::size_t>(assignments.size(), terms_.assignments.nodes - left));
    for (int assignment : assignments) rest.restrict(terms_.in_model(assignment), true);
    for (int run = 0; run < tuning::kDiveRuns; ++run)
      if (!rest.ascend(limit(), budget)) break;
    if (rest.bound() >= limit()) return;
    round(rest.subprogram(), budget);
    if (rest.bound() >= limit() || rest.undecided_nodes() == was_undecided) return;
  }
}

// Gives a few nodes a random assignment, and then mends the matching.
void Diver::kick(Budget& budget) {
  LocalSearch search(terms_, budget);
  for (int assignment : current_) search.take(assignment);
  for (int k = 1 + random_.below(tuning::kMostKicked); k > 0; --k)
    search.force(random_.below(terms_.assignments.size()));
  finish(search);
}

void Diver::round(const Subprogram& subprogram, Budget& budget) {
  LocalSearch search(terms_, budget);
  for (int assignment : likeliest_assignments(subprogram, &random_, budget))
    search.take(assignment);
  finish(search);
}

// Returns whether the search has come to a matching.
bool Diver::finish(LocalSearch& search) {
  if (!search.complete()) return false;
  search.descend();
  if (search.total() <= total_) current_ = search.choice(), total_ = search.total();
  return true;
}

}  // namespace ugm::two_sided
