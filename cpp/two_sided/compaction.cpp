// A smaller program for the same region, which carries on from the same prices and amounts.
#include <algorithm>

#include "two_sided/program.hpp"

namespace ugm::two_sided {
namespace {

class Compactor {
 public:
  explicit Compactor(const Region& region)
      : old_(*region.program),
        old_point_(region.point),
        pick_(old_.picks.size(), kDead),
        line_(old_.first_penalty_line(), kDead),
        star_(old_.stars(), kNoStar) {
    program_.constant = old_.constant;
    program_.fixed = old_.fixed;
    program_.shift = old_.shift;
    program_.most_star_price = old_.most_star_price;
    program_.most_line_price = old_.most_line_price;
  }

  Region run(Budget& budget) {
    budget.spend(1000 + 6 * old_.size());
    keep_picks();
    keep_labels();
    keep_stars();
    budget.spend(6 * old_.size());
    keep_rewards();
    keep_penalties();
    return finished_region(std::move(program_), std::move(point_), budget);
  }

 private:
  static constexpr int kDead = -1, kFixed = -2;

  void keep_picks() {
    Picks& picks = program_.picks;
    const std::uint8_t* alive = old_point_.pick_alive.data();
    for (int i = 0; i < old_.picks.nodes; ++i) {
      const int first = old_.picks.first[i], end = old_.picks.first[i + 1];
      const bool open = std::count(alive + first, alive + end, 1) > 1;
      for (int a = first; a < end; ++a) {
        if (!alive[a]) continue;
        if (!open) {
          pick_[a] = kFixed;
          program_.constant += old_.picks.cost[a];
          program_.fixed.push_back(old_.origin[a]);
          continue;
        }
        pick_[a] = picks.size();
        picks.node.push_back(picks.nodes);
        picks.label.push_back(old_.label_line(a));
        picks.cost.push_back(old_.picks.cost[a]);
        program_.origin.push_back(old_.origin[a]);
        point_.x.push_back(old_point_.x[a]);
      }
      if (!open) continue;
      line_[i] = picks.nodes++;
      picks.first.push_back(picks.size());
      point_.prices.line.push_back(old_point_.prices.line[i]);
    }
  }

  void keep_labels() {
    Picks& picks = program_.picks;
    for (int line : picks.label) line_[line] = 0;
    for (int line = old_.picks.nodes; line < old_.first_penalty_line(); ++line) {
      if (line_[line] == kDead) continue;
      line_[line] = picks.nodes + picks.labels++;
      point_.prices.line.push_back(old_point_.prices.line[line]);
    }
    for (int& label : picks.label) label = line_[label] - picks.nodes;
  }

  // A fixed pick's star bounds the same amounts as its line, which takes over the price.
  void keep_stars() {
    point_.prices.star.reserve(old_.stars());
    program_.star_line.reserve(old_.stars());
    point_.prices.star.push_back(0);
    for (int a = 0; a < old_.picks.size(); ++a) {
      if (pick_[a] == kDead) continue;
      if (pick_[a] != kFixed) program_.first_star.push_back(program_.stars());
      for (int star = old_.first_star[a]; star < old_.first_star[a + 1]; ++star) {
        const int line = line_[old_.star_line[star]];
        const Total price = old_point_.prices.star[star];
        if (line == kDead) continue;
        if (pick_[a] == kFixed) {
          Total& sum = point_.prices.line[line];
          sum = std::min(sum + price, program_.most_line_price);
          continue;
        }
        star_[star] = program_.stars();
        program_.star_line.push_back(line);
        point_.prices.star.push_back(price);
      }
    }
    program_.first_star.push_back(program_.stars());
  }

  // Folds a term into the costs if a pick of it is fixed. Returns whether it is still a term.
  bool survives(const int (&picks)[2], Total cost) {
    const auto [low, high] = std::minmax(pick_[picks[0]], pick_[picks[1]]);
    if (low == kFixed && high == kFixed) program_.constant += cost;
    if (low == kFixed && high >= 0) program_.picks.cost[high] += cost;
    return low >= 0;
  }

  void keep_rewards() {
    const auto alive =
        std::count(old_point_.reward_alive.begin(), old_point_.reward_alive.end(), 1);
    program_.rewards.reserve(alive);
    point_.y.reserve(alive);
    for (std::size_t e = 0; e < old_.rewards.size(); ++e) {
      if (!old_point_.reward_alive[e]) continue;
      Reward reward = old_.rewards[e];
      if (!survives(reward.pick, -reward.worth)) continue;
      for (int& pick : reward.pick) pick = pick_[pick];
      for (int& star : reward.star) star = star_[star];
      program_.rewards.push_back(reward);
      point_.y.push_back(old_point_.y[e]);
    }
  }

  void keep_penalties() {
    const Total* price = old_point_.prices.line.data() + old_.first_penalty_line();
    for (std::size_t k = 0; k < old_.penalties.size(); ++k) {
      const auto& [pick, cost] = old_.penalties[k];
      if (!survives(pick, cost)) continue;
      program_.penalties.push_back({{pick_[pick[0]], pick_[pick[1]]}, cost});
      point_.prices.line.push_back(price[k]);
    }
  }

  const Program& old_;
  const Point& old_point_;
  std::vector<int> pick_, line_, star_;  // the new number of each old one
  Program program_;
  Point point_;
};

}  // namespace

Region compacted(const Region& region, Budget& budget) { return Compactor(region).run(budget); }

}  // namespace ugm::two_sided
