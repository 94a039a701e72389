// What the two-sided relaxation's kernels read and write. Like kernels.hpp, it defines no function.
//
// They work on floats, in blocks of kPad. No sum crosses lanes, so every set gives the same bits.
#pragma once

namespace ugm {

// Lists of indices, kPad lists to a block. Entry k of a block's lane is
// index[(first[block] + k) * kPad + lane]. Short lists are padded with the index of a zero.
struct BlockLists {
  const int *first, *index;
};

// A saddle point problem in the amounts (rewards, then assignments) and in the changes of the
// prices (stars, then lines). Lane k of a block of stars belongs to lane k of a block of
// assignments.
struct Saddle {
  int reward_blocks, assignment_blocks, line_blocks;
  const int* first_star;    // block of stars, per block of assignments
  const int* reward_stars;  // four rows per block
  BlockLists star_rewards, assignment_lines, line_assignments;

  float *amount, *reflected;
  const float *anchor, *cost, *amount_step;

  float *change, *change_step;
  const float *least_change, *most_change;  // the latter only for lines, from its index 0
};

struct SaddleKernels {
  // Divides each price's step by the sum of `reflected` over its constraint.
  void (*scale_steps)(const Saddle& saddle);
  // One reflected step, averaged with the anchor, which has the weight 1 - `weight`.
  void (*halpern_step)(const Saddle& saddle, float weight);
  // One step of the primal-dual hybrid gradient, which ends within all limits.
  void (*plain_step)(const Saddle& saddle);
};

}  // namespace ugm
