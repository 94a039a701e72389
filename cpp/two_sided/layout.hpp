// A program in blocks of kPad, as the kernels read it. Assignments of like shape share a block, so
// that a vector holds one star of each and little is padding.
#pragma once

#include "kernels/kernels.hpp"
#include "two_sided/program.hpp"

namespace ugm::two_sided {

class Layout {
 public:
  Layout(const Program& program, Budget& budget);

  // A Saddle with only its structure filled in.
  Saddle structure() const;
  Work step_work() const;
  std::size_t bytes() const;

  // Rewards keep their numbers. The slots `amounts` and `prices`, after the last, hold zeros.
  std::vector<int> assignment_slot, star_slot, line_slot;
  int amounts = 0, prices = 0, first_line_slot = 0;

 private:
  struct Blocks {
    std::vector<int> first{0}, index;

    // Adds a block, and returns its first row.
    int* add(int rows, int padding);
    BlockLists view() const { return {first.data(), index.data()}; }
  };

  void place_assignments(const Program& program, Budget& budget);
  void place_lines(const Program& program);
  void link_assignments_to_lines(const Program& program);
  void link_rewards_to_stars(const Program& program);
  std::size_t indices() const;

  int reward_blocks_, assignment_blocks_, line_blocks_ = 0;
  std::vector<int> first_star_{0}, reward_stars_;
  Blocks star_rewards_, assignment_lines_, line_assignments_;
};

}  // namespace ugm::two_sided
