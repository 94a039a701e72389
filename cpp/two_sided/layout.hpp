// A program in blocks of kPad, as the kernels read it. Assignments of like shape share a block, so
// that a vector holds one linking constraint of each and little is padding.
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

  // Rewards keep their numbers. The positions `primals` and `duals`, after the last, hold zeros.
  std::vector<int> assignment_position, linking_position, row_position;
  int primals = 0, duals = 0, first_row_position = 0;

 private:
  struct Blocks {
    std::vector<int> first{0}, index;

    // Adds a block of lists with `depth` entries each, and returns where they begin.
    int* add(int depth, int padding);
    BlockLists view() const { return {first.data(), index.data()}; }
  };

  void place_assignments(const Program& program, Budget& budget);
  void place_rows(const Program& program);
  void index_rows(const Program& program);
  void index_linkings(const Program& program);
  std::size_t indices() const;

  int reward_blocks_, assignment_blocks_, row_blocks_ = 0;
  std::vector<int> first_linking_{0}, reward_linkings_;
  Blocks linking_rewards_, assignment_rows_, row_assignments_;
};

}  // namespace ugm::two_sided
