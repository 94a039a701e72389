// What the two kinds of visit to a node share, in the bound for flows times distances. The node's
// labels are the lanes: its picks share no term, so nearly every operation is within a lane.
#pragma once

#include "kernels/transpose.hpp"

namespace ugm::qap {
namespace {

using Reals = Lanes<float>;
constexpr int kReals = kLanes<float>;

// Whether a lane's entry of `by_label` is a multiplier, and not the mark of its own label.
UGM_INLINE auto is_multiplier(Reals by_label) { return by_label > splat(-kFarCost); }

// The slack of the terms between the picks (i, s) of `Width` vectors of labels and another pick.
template <int Products, int Width>
struct Slack {
  UGM_INLINE Slack(const QapPass& pass, int i, int j, int s, const float* own_by_label)
      : stride(pass.stride),
        their_by_node(pass.by_node + (j * pass.size + i) * stride),
        their_by_label(pass.by_label + j * pass.size * stride + s),
        by_label(own_by_label + s) {
    for (int p = 0; p < Products; ++p) {
      flow[p] = pass.flow[p][i * stride + j];
      distance[p] = pass.distance[p] + s;
    }
    for (int w = 0; w < Width; ++w)
      by_node[w] = load(pass.by_node + (i * pass.size + j) * stride + s + w * kReals);
  }

  UGM_INLINE Reals at(std::size_t t, int w) const {
    const std::size_t place = t * stride + w * kReals;
    Reals cost = load(distance[0] + place) * flow[0];
    if constexpr (Products == 2) cost += load(distance[1] + place) * flow[1];
    return (cost - load(their_by_label + place)) -
           (load(by_label + place) + (by_node[w] + their_by_node[t]));
  }

  std::size_t stride;
  const float *their_by_node, *their_by_label, *by_label, *distance[Products];
  float flow[Products];
  Reals by_node[Width];
};

// The rows of scratch space, each indexed [j or t, s].
struct VisitRows {
  VisitRows(const QapPass& pass, int node)
      : by_label(pass.scratch),
        of_node(by_label + pass.size * pass.stride),
        of_label(of_node + pass.size * pass.stride),
        terms(of_label + pass.size * pass.stride) {
    transpose(pass.by_label + node * pass.size * pass.stride, pass.size, pass.size, 0.f, by_label);
  }

  float* by_label;            // the visited node's own, transposed
  float *of_node, *of_label;  // the least or summed slack of each other node, and of each label
  float* terms;
};

// Calls Step::run<Products, Width>(s, ...) on blocks of labels that cover a row.
template <class Step, int Products, class... Arguments>
UGM_INLINE void for_blocks_of(const QapPass& pass, const Arguments&... arguments) {
  int s = 0;
  for (; pass.stride - s > 3 * kReals; s += 2 * kReals)
    Step::template run<Products, 2>(pass, s, arguments...);
  const int left = (pass.stride - s) / kReals;
  if (left == 1) Step::template run<Products, 1>(pass, s, arguments...);
  if (left == 2) Step::template run<Products, 2>(pass, s, arguments...);
  if (left == 3) Step::template run<Products, 3>(pass, s, arguments...);
}

template <class Step, class... Arguments>
UGM_INLINE void for_blocks(const QapPass& pass, const Arguments&... arguments) {
  if (pass.products == 1) return for_blocks_of<Step, 1>(pass, arguments...);
  for_blocks_of<Step, 2>(pass, arguments...);
}

}  // namespace
}  // namespace ugm::qap
