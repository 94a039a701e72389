// What the kernels for flows times distances read and write; docs/qap.md has the formulas. Like
// kernels.hpp, this header must define no functions.
#pragma once

#include <cstdint>

namespace ugm {

inline constexpr int kMaxQapSize = 128;     // the kernels keep a few rows of this size on the stack
inline constexpr float kFarCost = 0x1p80f;  // above every sum of costs, and far from overflow

// Nodes are i and j, labels are s and t. Rows hold `stride` numbers, a multiple of kPad.
struct QapPass {
  int size, stride;
  int products;                           // a pair's cost is the sum of this many products, 1 or 2
  const float* flow[2];                   // [i, j]
  const float* distance[2];               // [t, s]
  const float* alive;                     // [i, s]: 1 or 0
  const std::uint8_t *live, *live_count;  // [j, .] and [j]: each node's labels that are alive
  float* by_node;                         // [i, j, s]: what assignment (i, s) is paid by node j
  float* by_label;                        // [i, s, t]: and by label t; -kFarCost where t is s
  float* scratch;                         // 4 * size rows
};

struct QapStep {
  float temperature, overshoot, sharpness, most_excess;
};

struct QapKernels {
  // One smoothed step on all of a node's multipliers. `unary` and `excess` are rows for its labels.
  void (*smooth)(const QapPass& pass, int node, const float* unary, QapStep step, float* excess);
  // After a call for each node in order, no slack is negative. `paid` becomes the sum of each of
  // the node's assignments' multipliers, less its rounding error.
  void (*settle)(const QapPass& pass, int node, float first_share, float* paid);
};

}  // namespace ugm
