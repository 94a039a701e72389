#include "two_sided/program.hpp"

#include <algorithm>
#include <cassert>

namespace ugm::two_sided {
namespace {

constexpr Total kRoom = Total{1} << 57;  // for the sum of all prices of one kind

Total rounded_down(Total cost, int shift) { return cost >= 0 ? cost >> shift : ~(~cost >> shift); }

void choose_shift(const Terms& terms, Program& program) {
  Total largest = 1;
  for (int a = 0; a < terms.picks.size(); ++a) {
    largest = std::max(largest, terms.picks.cost[a]);
    for (const Terms::Partner& partner : terms.partners[a])
      largest = std::max(largest, std::abs(partner.cost));
  }
  program.most_star_price = kRoom / (4 * terms.pairs + terms.picks.nodes + 1);
  program.most_line_price = kRoom / (terms.picks.nodes + terms.picks.labels + 1);
  while (largest >> program.shift >= program.most_star_price / 2) ++program.shift;
}

// Lists the terms, and gives each pick a star per node and per label among its rewards.
void add_terms(const Terms& terms, Program& program, Budget& budget) {
  const Picks& picks = program.picks;
  std::vector<int> star_on(program.first_penalty_line(), kNoStar);
  // A pick's rewards with later picks are consecutive, and those picks come to them in order.
  std::vector<int> next_reward(picks.size());
  program.rewards.reserve(terms.pairs);
  program.first_star.reserve(picks.size() + 1);
  program.star_line.reserve(2 * terms.pairs + 1);
  for (int a = 0; a < picks.size(); ++a) {
    budget.spend(5 + 10 * Work{terms.partners[a].size()});
    const int first = program.stars();
    program.first_star.push_back(first);
    next_reward[a] = static_cast<int>(program.rewards.size());
    const auto star = [&](int line) {
      if (star_on[line] < first) star_on[line] = program.stars(), program.star_line.push_back(line);
      return star_on[line];
    };
    for (const auto& [b, exact] : terms.partners[a]) {
      const Total cost = rounded_down(exact, program.shift);
      if (cost > 0 && a < b) program.penalties.push_back({{a, b}, cost});
      if (cost >= 0) continue;
      const int of_node = star(picks.node[b]), of_label = star(program.label_line(b));
      if (a < b) {
        program.rewards.push_back({{a, b}, {of_node, of_label}, -cost});
      } else {
        Reward& reward = program.rewards[next_reward[b]++];
        reward.star[2] = of_node, reward.star[3] = of_label;
      }
    }
  }
  program.first_star.push_back(program.stars());
}

// Each pick is credited half of the best reward per node, or per label if that is less. Between
// plain graphs this is half of the lesser degree.
std::vector<Total> counting_prices(const Program& program) {
  std::vector<Total> price(program.stars());
  for (const Reward& reward : program.rewards)
    for (int star : reward.star) price[star] = std::max(price[star], (reward.worth + 1) / 2);
  const auto side = [&](int star) { return program.star_line[star] >= program.picks.nodes; };
  for (int a = 0; a < program.picks.size(); ++a) {
    Total sum[2] = {};
    const int first = program.first_star[a], end = program.first_star[a + 1];
    for (int star = first; star < end; ++star) sum[side(star)] += price[star];
    for (int star = first; star < end; ++star)
      if (sum[0] == sum[1]) {
        price[star] = (price[star] + 1) / 2;
      } else if (sum[side(star)] > sum[!side(star)]) {
        price[star] = 0;
      }
  }
  return price;
}

// Removes the stars that are empty, and those of one reward that another star of the same pick
// implies, which takes over the price.
void drop_idle_stars(Program& program, std::vector<Total>& price) {
  std::vector<int> size(program.stars());
  for (const Reward& reward : program.rewards)
    for (int star : reward.star) ++size[star];
  size[kNoStar] = 0;
  for (const Reward& reward : program.rewards)
    for (int k = 0; k < 4; ++k) {
      const int star = reward.star[k], sibling = reward.star[k ^ 1];
      if (size[star] != 1 || size[sibling] == 0) continue;
      size[star] = 0;
      price[sibling] = std::min(price[sibling] + price[star], program.most_star_price);
    }
  std::vector<int>& renamed = size;
  int kept = 1;
  for (int a = 0, star = 1; a < program.picks.size(); ++a) {
    for (; star < program.first_star[a + 1]; ++star) {
      const bool keep = size[star] > 0;
      program.star_line[kept] = program.star_line[star];
      price[kept] = price[star];
      renamed[star] = keep ? kept : kNoStar;
      kept += keep;
    }
    program.first_star[a + 1] = kept;
  }
  program.star_line.resize(kept);
  price.resize(kept);
  for (Reward& reward : program.rewards)
    for (int& star : reward.star) star = renamed[star];
}

void list_members(Program& program) {
  program.star_rewards = Lists<int>(program.stars(), [&](auto add) {
    for (std::size_t e = 0; e < program.rewards.size(); ++e)
      for (int star : program.rewards[e].star)
        if (star != kNoStar) add(star, static_cast<int>(e));
  });
  program.line_picks = Lists<int>(program.lines(), [&](auto add) {
    for (int a = 0; a < program.picks.size(); ++a) {
      add(program.picks.node[a], a);
      add(program.label_line(a), a);
    }
    int line = program.first_penalty_line();
    for (const Penalty& penalty : program.penalties) {
      for (int pick : penalty.pick) add(line, pick);
      ++line;
    }
  });
}

Region finished(Program program, Point point, Budget& budget) {
  budget.spend(500 + 25 * program.size());
  drop_idle_stars(program, point.prices.star);
  list_members(program);
  point.pick_alive.assign(program.picks.size(), true);
  point.reward_alive.assign(program.rewards.size(), true);
  return {std::make_shared<const Program>(std::move(program)), std::move(point)};
}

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
    budget.spend(500 + 10 * old_.size());
    keep_picks();
    keep_labels();
    keep_stars();
    keep_rewards();
    keep_penalties();
    return finished(std::move(program_), std::move(point_), budget);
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

std::size_t Program::bytes() const {
  return rewards.size() * (sizeof(Reward) + 4 * sizeof(int)) + penalties.size() * 28 +
         picks.node.size() * 32 + star_line.size() * 8 + fixed.size() * sizeof(int);
}

Region whole_region(const Terms& terms, Budget& budget) {
  Program program;
  choose_shift(terms, program);
  Picks& picks = program.picks = terms.picks;
  for (Total& cost : picks.cost) cost = rounded_down(cost, program.shift);
  program.constant = rounded_down(terms.constant, program.shift);
  program.origin.resize(picks.size());
  std::iota(program.origin.begin(), program.origin.end(), 0);
  add_terms(terms, program, budget);

  Point point;
  point.x.resize(picks.size());
  point.y.resize(program.rewards.size());
  point.prices = {counting_prices(program), std::vector<Total>(program.lines())};
  return finished(std::move(program), std::move(point), budget);
}

Region compacted(const Region& region, Budget& budget) { return Compactor(region).run(budget); }

void price_picks(const Program& program, const Prices& prices, std::vector<Total>& reduced) {
  const Picks& picks = program.picks;
  reduced.resize(picks.size());
  for (int a = 0; a < picks.size(); ++a) {
    Total cost = picks.cost[a] + prices.line[picks.node[a]] + prices.line[program.label_line(a)];
    for (int star = program.first_star[a]; star < program.first_star[a + 1]; ++star)
      cost -= prices.star[star];
    reduced[a] = cost;
  }
  const Total* price = prices.line.data() + program.first_penalty_line();
  for (std::size_t k = 0; k < program.penalties.size(); ++k)
    for (int pick : program.penalties[k].pick) reduced[pick] += price[k];
}

}  // namespace ugm::two_sided
