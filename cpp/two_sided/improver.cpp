#include "two_sided/improver.hpp"

#include "two_sided/rounding.hpp"

namespace ugm::two_sided {

std::optional<Labeling> Diver::step(const Labeling& best, Budget& budget) {
  if (best != given_) {
    given_ = best;
    budget.spend(terms_.total_work());
    const Choice choice = terms_.choice_of(best);
    given_total_ = choice.empty() ? kNoMatching : terms_.total(choice);
    if (given_total_ < total_) current_ = choice, total_ = given_total_;
  }
  const Work start = budget.spent();
  const bool diving = root_.runs() >= tuning::kRunsBeforeDives && root_.open_nodes() > 0 &&
                      dive_work_ <= tuning::kDivesToLocal * local_work_;
  if (diving)
    dive(budget);
  else if (current_.empty() || (root_.runs() > 0 && random_.below(2) == 0))
    round(root_.region(), budget);
  else
    kick(budget);
  (diving ? dive_work_ : local_work_) += budget.spent() - start;

  if (total_ >= given_total_) return std::nullopt;
  Labeling found;
  for (int pick : current_) found.push_back(terms_.in_model(pick).label);
  return found;
}

// Takes the likeliest picks of a share of the open nodes, solves for the rest, and repeats.
void Diver::dive(Budget& budget) {
  budget.spend(root_.region().program->size());
  TwoSided rest = root_;
  const double share = tuning::kLeastDiveShare + tuning::kDiveShareRange * random_.uniform();
  const auto limit = [&] { return total_ - terms_.grain + 1; };
  while (rest.open_nodes() > 0) {
    std::vector<int> picks = likeliest_picks(rest.region(), &random_, budget);
    const auto left = static_cast<int>((1 - share) * rest.open_nodes());
    const int was_open = rest.open_nodes();
    picks.resize(std::min<std::size_t>(picks.size(), terms_.picks.nodes - left));
    for (int pick : picks) rest.restrict(terms_.in_model(pick), true);
    for (int run = 0; run < tuning::kDiveRuns; ++run)
      if (!rest.ascend(limit(), budget)) break;
    if (rest.bound() >= limit()) return;
    round(rest.region(), budget);
    if (rest.bound() >= limit() || rest.open_nodes() == was_open) return;
  }
}

// Gives a few nodes a random pick, and then mends the matching.
void Diver::kick(Budget& budget) {
  LocalSearch search(terms_, budget);
  for (int pick : current_) search.take(pick);
  for (int k = 1 + random_.below(tuning::kMostKicked); k > 0; --k)
    search.force(random_.below(terms_.picks.size()));
  finish(search);
}

void Diver::round(const Region& region, Budget& budget) {
  LocalSearch search(terms_, budget);
  for (int pick : likeliest_picks(region, &random_, budget)) search.take(pick);
  finish(search);
}

void Diver::finish(LocalSearch& search) {
  if (!search.complete()) return;
  search.descend();
  if (search.total() <= total_) current_ = search.choice(), total_ = search.total();
}

}  // namespace ugm::two_sided
