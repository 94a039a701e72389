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

// The linear program of two_sided/program.hpp as a saddle point problem. Its variables are the
// primal values (rewards, then assignments) and the changes of the dual values (linking
// constraints, then rows). Lane k of a block of linking constraints belongs to lane k of a block of
// assignments.
struct Saddle {
  int reward_blocks, assignment_blocks, row_blocks;
  const int* first_linking;    // per block of assignments: its first block of them
  const int* reward_linkings;  // four times kPad per block
  BlockLists linking_rewards, assignment_rows, row_assignments;

  float *primal, *reflected;
  const float *anchor, *cost, *primal_step;

  float *change, *change_step;
  const float *least_change, *most_change;  // the latter only for rows, from its index 0
};

struct SaddleKernels {
  // Divides each dual value's step by the sum of `reflected` over its constraint.
  void (*scale_steps)(const Saddle& saddle);
  // One reflected step, averaged with the anchor, which has the weight 1 - `weight`.
  void (*halpern_step)(const Saddle& saddle, float weight);
  // One step of the primal-dual hybrid gradient, which ends within all limits.
  void (*plain_step)(const Saddle& saddle);
};

}  // namespace ugm
