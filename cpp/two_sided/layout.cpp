#include "two_sided/layout.hpp"

#include <algorithm>

namespace ugm::two_sided {
namespace {

int blocks_for(std::size_t count) { return static_cast<int>((count + kPad - 1) / kPad); }

// The items in descending order of their keys, which are small and not negative. Stable.
template <class Key>
std::vector<int> by_descending(const std::vector<int>& items, Key key) {
  int most = 0;
  for (int item : items) most = std::max(most, key(item));
  std::vector<int> place(most + 2), sorted(items.size());
  for (int item : items) ++place[most - key(item) + 1];
  std::partial_sum(place.begin(), place.end(), place.begin());
  for (int item : items) sorted[place[most - key(item)]++] = item;
  return sorted;
}

}  // namespace

int* Layout::Blocks::add(int rows, int padding) {
  const std::size_t begin = index.size();
  first.push_back(first.back() + rows);
  index.resize(begin + std::size_t{kPad} * rows, padding);
  return index.data() + begin;
}

Layout::Layout(const Program& program, Budget& budget)
    : assignment_slot(program.assignments.size()),
      star_slot(program.stars()),
      line_slot(program.lines()),
      reward_blocks_(blocks_for(program.rewards.size())),
      assignment_blocks_(blocks_for(assignment_slot.size())) {
  budget.spend(2000 + 15 * program.size());
  amounts = (reward_blocks_ + assignment_blocks_) * kPad;
  place_assignments(program, budget);
  place_lines(program);
  link_assignments_to_lines(program);
  budget.spend(5 * program.size());
  link_rewards_to_stars(program);
}

// Each assignment's stars go in descending order of size, so that those of a block match.
void Layout::place_assignments(const Program& program, Budget& budget) {
  const int count = program.assignments.size();
  const auto size = [&](int star) { return program.star_rewards[star].size(); };
  const auto stars_of = [&](int a) { return program.first_star[a + 1] - program.first_star[a]; };
  std::vector<int> order(count), members(count), stars(program.stars()), owner(stars);
  std::iota(order.begin(), order.end(), 0);
  std::iota(stars.begin(), stars.end(), 0);
  for (int a = 0; a < count; ++a)
    for (int star = program.first_star[a]; star < program.first_star[a + 1]; ++star)
      owner[star] = a, members[a] += size(star);
  std::vector<int> next = program.first_star;
  for (int star : by_descending(stars, size))
    if (star != kNoStar) stars[next[owner[star]]++] = star;
  order = by_descending(by_descending(order, [&](int a) { return members[a]; }), stars_of);

  star_rewards_.index.reserve(5 * program.rewards.size());
  for (int begin = 0; begin < count; begin += kPad) {
    const int* block = &order[begin];
    int lanes = std::min(kPad, count - begin);
    for (int lane = 0; lane < lanes; ++lane)
      assignment_slot[block[lane]] = reward_blocks_ * kPad + begin + lane;
    for (int k = 0; k < stars_of(block[0]); ++k) {
      while (stars_of(block[lanes - 1]) <= k) --lanes;
      const auto star = [&](int lane) { return stars[program.first_star[block[lane]] + k]; };
      int rows = 0;
      for (int lane = 0; lane < lanes; ++lane) rows = std::max(rows, size(star(lane)));
      budget.spend(20 + 20 * Work{rows});
      int* top = star_rewards_.add(rows, amounts);
      for (int lane = 0; lane < lanes; ++lane) {
        star_slot[star(lane)] = (first_star_.back() + k) * kPad + lane;
        std::ptrdiff_t at = lane;
        for (int reward : program.star_rewards[star(lane)]) top[at] = reward, at += kPad;
      }
    }
    first_star_.push_back(first_star_.back() + stars_of(block[0]));
  }
  first_line_slot = first_star_.back() * kPad;
}

// A label with one assignment needs no constraint.
void Layout::place_lines(const Program& program) {
  const auto size = [&](int line) { return program.line_assignments[line].size(); };
  std::vector<int> order;
  order.reserve(program.lines());
  for (int line = 0; line < program.lines(); ++line)
    if (line < program.assignments.nodes || size(line) > 1) order.push_back(line);
  order = by_descending(order, size);
  line_blocks_ = blocks_for(order.size());
  prices = first_line_slot + line_blocks_ * kPad;
  std::fill(line_slot.begin(), line_slot.end(), prices);
  star_slot[kNoStar] = prices;
  int* top = nullptr;
  for (int k = 0; k < static_cast<int>(order.size()); ++k) {
    if (k % kPad == 0) top = line_assignments_.add(size(order[k]), amounts);
    line_slot[order[k]] = first_line_slot + k;
    std::ptrdiff_t at = k % kPad;
    for (int assignment : program.line_assignments[order[k]])
      top[at] = assignment_slot[assignment], at += kPad;
  }
}

void Layout::link_assignments_to_lines(const Program& program) {
  std::vector<int> count(assignment_blocks_ * kPad);
  const auto each = [&](auto visit) {
    for (int line = 0; line < program.lines(); ++line)
      if (line_slot[line] != prices)
        for (int assignment : program.line_assignments[line])
          visit(assignment_slot[assignment] - reward_blocks_ * kPad, line_slot[line]);
  };
  each([&](int at, int) { ++count[at]; });
  assignment_lines_.index.reserve(2 * count.size());
  for (auto block = count.begin(); block != count.end(); block += kPad)
    assignment_lines_.add(*std::max_element(block, block + kPad), prices);
  each([&](int at, int slot) {
    const std::size_t row = assignment_lines_.first[at / kPad] + --count[at];
    assignment_lines_.index[row * kPad + at % kPad] = slot;
  });
}

void Layout::link_rewards_to_stars(const Program& program) {
  reward_stars_.assign(std::size_t{4 * kPad} * reward_blocks_, prices);
  for (std::size_t e = 0; e < program.rewards.size(); ++e)
    for (int k = 0; k < 4; ++k)
      reward_stars_[(e / kPad * 4 + k) * kPad + e % kPad] = star_slot[program.rewards[e].star[k]];
}

Saddle Layout::structure() const {
  Saddle saddle{};
  saddle.reward_blocks = reward_blocks_;
  saddle.assignment_blocks = assignment_blocks_;
  saddle.line_blocks = line_blocks_;
  saddle.first_star = first_star_.data();
  saddle.reward_stars = reward_stars_.data();
  saddle.star_rewards = star_rewards_.view();
  saddle.assignment_lines = assignment_lines_.view();
  saddle.line_assignments = line_assignments_.view();
  return saddle;
}

std::size_t Layout::indices() const {
  return reward_stars_.size() + star_rewards_.index.size() + assignment_lines_.index.size() +
         line_assignments_.index.size();
}

Work Layout::step_work() const {
  const std::size_t loads = indices();
  return 20 + static_cast<Work>(loads * sizeof(int) > tuning::kCacheBytes ? loads : loads / 2);
}

std::size_t Layout::bytes() const {
  return sizeof(int) * (indices() + assignment_slot.size() + star_slot.size() + line_slot.size());
}

}  // namespace ugm::two_sided
