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

int* Layout::Blocks::add(int depth, int padding) {
  const std::size_t begin = index.size();
  first.push_back(first.back() + depth);
  index.resize(begin + std::size_t{kPad} * depth, padding);
  return index.data() + begin;
}

Layout::Layout(const Program& program, Budget& budget)
    : assignment_position(program.assignments.size()),
      linking_position(program.linkings()),
      row_position(program.rows()),
      reward_blocks_(blocks_for(program.rewards.size())),
      assignment_blocks_(blocks_for(assignment_position.size())) {
  budget.spend(2000 + 15 * program.size());
  primals = (reward_blocks_ + assignment_blocks_) * kPad;
  place_assignments(program, budget);
  place_rows(program);
  index_rows(program);
  budget.spend(5 * program.size());
  index_linkings(program);
}

// Each assignment's longest linking constraints go first, so that those of a block are alike.
void Layout::place_assignments(const Program& program, Budget& budget) {
  const int count = program.assignments.size();
  const auto size = [&](int linking) { return program.linking_rewards[linking].size(); };
  const auto linkings_of = [&](int a) {
    return program.first_linking[a + 1] - program.first_linking[a];
  };
  std::vector<int> order(count), members(count), linkings(program.linkings()), owner(linkings);
  std::iota(order.begin(), order.end(), 0);
  std::iota(linkings.begin(), linkings.end(), 0);
  for (int a = 0; a < count; ++a)
    for (int linking = program.first_linking[a]; linking < program.first_linking[a + 1]; ++linking)
      owner[linking] = a, members[a] += size(linking);
  std::vector<int> next = program.first_linking;
  for (int linking : by_descending(linkings, size))
    if (linking != kNoLinking) linkings[next[owner[linking]]++] = linking;
  order = by_descending(by_descending(order, [&](int a) { return members[a]; }), linkings_of);

  linking_rewards_.index.reserve(5 * program.rewards.size());
  for (int begin = 0; begin < count; begin += kPad) {
    const int* block = &order[begin];
    int lanes = std::min(kPad, count - begin);
    for (int lane = 0; lane < lanes; ++lane)
      assignment_position[block[lane]] = reward_blocks_ * kPad + begin + lane;
    for (int k = 0; k < linkings_of(block[0]); ++k) {
      while (linkings_of(block[lanes - 1]) <= k) --lanes;
      const auto linking = [&](int lane) {
        return linkings[program.first_linking[block[lane]] + k];
      };
      int depth = 0;
      for (int lane = 0; lane < lanes; ++lane) depth = std::max(depth, size(linking(lane)));
      budget.spend(20 + 20 * Work{depth});
      int* top = linking_rewards_.add(depth, primals);
      for (int lane = 0; lane < lanes; ++lane) {
        linking_position[linking(lane)] = (first_linking_.back() + k) * kPad + lane;
        std::ptrdiff_t at = lane;
        for (int reward : program.linking_rewards[linking(lane)]) top[at] = reward, at += kPad;
      }
    }
    first_linking_.push_back(first_linking_.back() + linkings_of(block[0]));
  }
  first_row_position = first_linking_.back() * kPad;
}

// A label with one assignment needs no constraint.
void Layout::place_rows(const Program& program) {
  const auto size = [&](int row) { return program.row_assignments[row].size(); };
  std::vector<int> order;
  order.reserve(program.rows());
  for (int row = 0; row < program.rows(); ++row)
    if (row < program.assignments.nodes || size(row) > 1) order.push_back(row);
  order = by_descending(order, size);
  row_blocks_ = blocks_for(order.size());
  duals = first_row_position + row_blocks_ * kPad;
  std::fill(row_position.begin(), row_position.end(), duals);
  linking_position[kNoLinking] = duals;
  int* top = nullptr;
  for (int k = 0; k < static_cast<int>(order.size()); ++k) {
    if (k % kPad == 0) top = row_assignments_.add(size(order[k]), primals);
    row_position[order[k]] = first_row_position + k;
    std::ptrdiff_t at = k % kPad;
    for (int assignment : program.row_assignments[order[k]])
      top[at] = assignment_position[assignment], at += kPad;
  }
}

void Layout::index_rows(const Program& program) {
  std::vector<int> count(assignment_blocks_ * kPad);
  const auto each = [&](auto visit) {
    for (int row = 0; row < program.rows(); ++row)
      if (row_position[row] != duals)
        for (int assignment : program.row_assignments[row])
          visit(assignment_position[assignment] - reward_blocks_ * kPad, row_position[row]);
  };
  each([&](int at, int) { ++count[at]; });
  assignment_rows_.index.reserve(2 * count.size());
  for (auto block = count.begin(); block != count.end(); block += kPad)
    assignment_rows_.add(*std::max_element(block, block + kPad), duals);
  each([&](int at, int position) {
    const std::size_t level = assignment_rows_.first[at / kPad] + --count[at];
    assignment_rows_.index[level * kPad + at % kPad] = position;
  });
}

void Layout::index_linkings(const Program& program) {
  reward_linkings_.assign(std::size_t{4 * kPad} * reward_blocks_, duals);
  for (std::size_t e = 0; e < program.rewards.size(); ++e)
    for (int k = 0; k < 4; ++k)
      reward_linkings_[(e / kPad * 4 + k) * kPad + e % kPad] =
          linking_position[program.rewards[e].linking[k]];
}

Saddle Layout::structure() const {
  Saddle saddle{};
  saddle.reward_blocks = reward_blocks_;
  saddle.assignment_blocks = assignment_blocks_;
  saddle.row_blocks = row_blocks_;
  saddle.first_linking = first_linking_.data();
  saddle.reward_linkings = reward_linkings_.data();
  saddle.linking_rewards = linking_rewards_.view();
  saddle.assignment_rows = assignment_rows_.view();
  saddle.row_assignments = row_assignments_.view();
  return saddle;
}

std::size_t Layout::indices() const {
  return reward_linkings_.size() + linking_rewards_.index.size() + assignment_rows_.index.size() +
         row_assignments_.index.size();
}

Work Layout::step_work() const {
  const std::size_t loads = indices();
  return 20 + static_cast<Work>(loads * sizeof(int) > tuning::kCacheBytes ? loads : loads / 2);
}

std::size_t Layout::bytes() const {
  return sizeof(int) *
         (indices() + assignment_position.size() + linking_position.size() + row_position.size());
}

}  // namespace ugm::two_sided
