// The primal-dual hybrid gradient on the two-sided relaxation.
#pragma once

#include <utility>

#include "kernels/lanes.hpp"

namespace ugm {
namespace {

using Floats = Lanes<float>;

// Plain loads: the gather instructions are no faster, and on some processors far slower.
template <std::size_t... Lane>
UGM_INLINE Floats gather(const float* values, const int* index, std::index_sequence<Lane...>) {
  return Floats{values[index[Lane]]...};
}

UGM_INLINE Floats gather(const float* values, const int* index) {
  return gather(values, index, std::make_index_sequence<kLanes<float>>());
}

UGM_INLINE Floats add_listed(Floats sum, const float* values, BlockLists lists, int block,
                             int lane) {
  const std::ptrdiff_t end = lists.first[block + 1];
  for (std::ptrdiff_t level = lists.first[block]; level < end; ++level)
    sum += gather(values, lists.index + level * kPad + lane);
  return sum;
}

// Calls visit(block, lane) for every vector of some blocks.
template <class Visit>
UGM_INLINE void each_vector(int blocks, Visit visit) {
  for (int block = 0; block < blocks; ++block)
    for (int lane = 0; lane < kPad; lane += kLanes<float>) visit(block, lane);
}

void scale_steps(const Saddle& s) {
  const auto divide = [&](int at, Floats sum) {
    const Floats zero{}, step = load(s.change_step + at);
    store(s.change_step + at, sum > zero ? step / greater(sum, splat(1e-20f)) : zero);
  };
  each_vector(s.assignment_blocks, [&](int block, int lane) {
    const Floats owner = load(s.reflected + (s.reward_blocks + block) * kPad + lane);
    for (int linking = s.first_linking[block]; linking < s.first_linking[block + 1]; ++linking)
      divide(linking * kPad + lane,
             add_listed(owner, s.reflected, s.linking_rewards, linking, lane));
  });
  each_vector(s.row_blocks, [&](int block, int lane) {
    divide((s.first_linking[s.assignment_blocks] + block) * kPad + lane,
           add_listed(Floats{}, s.reflected, s.row_assignments, block, lane));
  });
}

// `s` is a copy, so that the compiler knows that no store changes it.
template <bool kHalpern>
UGM_INLINE void saddle_step(const Saddle s, float weight) {
  const float rest = 1 - weight;
  const auto move_primal = [&](int at, Floats gradient) {
    const Floats old = load(s.primal + at);
    const Floats next = greater(old - load(s.primal_step + at) * gradient, Floats{});
    const Floats reflected = next + next - old;
    store(s.reflected + at, reflected);
    store(s.primal + at, kHalpern ? reflected * weight + load(s.anchor + at) * rest : next);
    return reflected;
  };
  const auto raised = [&](int at, Floats excess) {
    return greater(load(s.change + at) + load(s.change_step + at) * excess,
                   load(s.least_change + at));
  };
  const auto move_change = [&](int at, Floats next) {  // its anchor is 0
    store(s.change + at, kHalpern ? (next + next - load(s.change + at)) * weight : next);
  };

  each_vector(s.reward_blocks, [&](int block, int lane) {
    const int* linkings = s.reward_linkings + std::ptrdiff_t{4 * kPad} * block + lane;
    const Floats one = gather(s.change, linkings) + gather(s.change, linkings + kPad);
    const Floats other =
        gather(s.change, linkings + 2 * kPad) + gather(s.change, linkings + 3 * kPad);
    move_primal(block * kPad + lane, load(s.cost + block * kPad + lane) + (one + other));
  });
  each_vector(s.assignment_blocks, [&](int block, int lane) {
    const int at = (s.reward_blocks + block) * kPad + lane;
    const int first = s.first_linking[block], end = s.first_linking[block + 1];
    Floats gradient = add_listed(load(s.cost + at), s.change, s.assignment_rows, block, lane);
    for (int linking = first; linking < end; ++linking)
      gradient -= load(s.change + linking * kPad + lane);
    const Floats owner = -move_primal(at, gradient);
    for (int linking = first; linking < end; ++linking) {
      const Floats excess = add_listed(owner, s.reflected, s.linking_rewards, linking, lane);
      move_change(linking * kPad + lane, raised(linking * kPad + lane, excess));
    }
  });
  each_vector(s.row_blocks, [&](int block, int lane) {
    const int at = (s.first_linking[s.assignment_blocks] + block) * kPad + lane;
    const Floats excess = add_listed(splat(-1.0f), s.reflected, s.row_assignments, block, lane);
    move_change(at, lesser(raised(at, excess), load(s.most_change + block * kPad + lane)));
  });
}

void halpern_step(const Saddle& saddle, float weight) { saddle_step<true>(saddle, weight); }
void plain_step(const Saddle& saddle) { saddle_step<false>(saddle, 1); }

constexpr SaddleKernels kSaddleKernels = {scale_steps, halpern_step, plain_step};

}  // namespace
}  // namespace ugm
