// What the two kinds of visit to a node share, in the bound for flows times distances. The node's
// labels are the lanes: its assignments share no term, so nearly every operation is within a lane.
#pragma once

#include "kernels/transpose.hpp"

namespace ugm::dense_qap {
namespace {

using Reals = Lanes<float>;
constexpr int kReals = kLanes<float>;

// Whether a lane's entry of `by_label` is a multiplier, and not the mark of its own label.
UGM_INLINE auto is_multiplier(Reals by_label) { return by_label > splat(-kFarCost); }

// The slack, less `bias`, between node j's assignments and node i's for `Width` vectors of labels
// from s.
template <int Products, int Width>
class Slack {
 public:
  UGM_INLINE Slack(const QapPass& pass, int i, int j, int s, const float* by_label, float bias)
      : stride_(pass.stride),
        their_by_node_(pass.by_node + (j * pass.size + i) * stride_),
        their_by_label_(pass.by_label + j * pass.size * stride_ + s),
        by_label_(by_label + s) {
    for (int p = 0; p < Products; ++p) {
      flow_[p] = pass.flow[p][i * stride_ + j];
      distance_[p] = pass.distance[p] + s;
    }
    for (int w = 0; w < Width; ++w)
      by_node_[w] = load(pass.by_node + (i * pass.size + j) * stride_ + s + w * kReals) + bias;
  }

  // Calls visit(w, slack) for each vector, where node j takes label t.
  template <class Visit>
  UGM_INLINE void with(std::size_t t, Visit visit) const {
    const float theirs = their_by_node_[t];
    for (int w = 0; w < Width; ++w) {
      const std::size_t place = t * stride_ + w * kReals;
      Reals cost = load(distance_[0] + place) * flow_[0];
      if constexpr (Products == 2) cost += load(distance_[1] + place) * flow_[1];
      visit(w, (cost - load(their_by_label_ + place)) -
                   (load(by_label_ + place) + (by_node_[w] + theirs)));
    }
  }

 private:
  std::size_t stride_;
  const float *their_by_node_, *their_by_label_, *by_label_, *distance_[Products];
  float flow_[Products];
  Reals by_node_[Width];
};

// A visit's scratch space. Rows are for other nodes or labels, and lanes for the node's labels.
struct VisitRows {
  VisitRows(const QapPass& pass, int node, float label_start)
      : by_label(pass.scratch),
        of_node(by_label + pass.size * pass.stride),
        of_label(of_node + pass.size * pass.stride),
        terms(of_label + pass.size * pass.stride) {
    const int cells = pass.size * pass.stride;
    transpose(pass.by_label + node * cells, pass.size, pass.size, 0.f, by_label);
    for (int s = 0; s < pass.stride; s += kReals) store(of_node + node * pass.stride + s, Reals{});
    for (int place = 0; place < cells; place += kReals) store(of_label + place, splat(label_start));
  }

  void write_back(const QapPass& pass, int node) const {
    transpose(by_label, pass.size, pass.size, 0.f, pass.by_label + node * pass.size * pass.stride);
  }

  float* by_label;            // the visited node's own, transposed
  float *of_node, *of_label;  // what is gathered from the slack with each
  float* terms;               // with one other node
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
}  // namespace ugm::dense_qap
