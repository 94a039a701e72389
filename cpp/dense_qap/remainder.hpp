// What is left of flows times distances once some assignments are taken: a smaller problem of the
// same kind, with linear costs and its multipliers. Indices count only the free nodes and labels.
#pragma once

#include <memory>

#include "costs/products.hpp"
#include "dense_qap/side.hpp"
#include "kernels/qap_pass.hpp"

namespace ugm::dense_qap {

class Remainder {
 public:
  explicit Remainder(std::shared_ptr<const Products> whole);

  // Kills the assignment, or all its rivals. It is numbered as in the model.
  void restrict(Assignment assignment, bool take);
  // Takes each assignment that is the last of its node or label, and lists those that stay alive.
  // Returns false if some node or label has none.
  bool take_forced(Budget& budget);

  // Sets the multipliers to zero.
  void start_afresh();

  // Calls visit(i, s, index of [i, s]) for the assignments that `take_forced` has listed.
  template <class Visit>
  void each_alive(Visit visit) const {
    for (int i = 0, rows = size, row = 0; i < rows; ++i, row += stride)
      for (int k = 0, count = live_count[i]; k < count; ++k)
        visit(i, live[row + k], row + live[row + k]);
  }

  Assignment assignment(int i, int s) const { return {nodes.members[i], labels.members[s]}; }
  // The exact total of the taken assignments with these labels for the free nodes.
  Total total(const std::vector<int>& label_of) const;
  // Every matching pays the same for its pairs of free nodes.
  bool linear() const { return nodes.range == 0 || labels.range == 0; }
  // The largest cost of an assignment, or price, of which sums cannot overflow.
  float most_cost() const { return 0x1p59f / static_cast<float>(size); }
  // The kernels' view, with scratch space from this buffer.
  QapPass pass(Buffer<float>& scratch);
  std::size_t bytes() const;

  int size = 0, stride = 0;
  Side nodes, labels;
  std::vector<Assignment> taken;
  // A matching's total is at least this, plus its `unary` costs, plus its products of the sides.
  Total constant = 0;
  std::vector<Total> unary;  // [i, s]
  Buffer<float> alive, by_node, by_label;
  std::vector<std::uint8_t> live, live_count;
  std::vector<Total> price;  // what the multipliers expect to be taken off each label's costs
  bool fresh = true;         // the multipliers have not moved since they were set to zero

 private:
  bool list_alive();
  void take(const std::vector<int>& label_of);
  void gather_sides();
  Total pair_constant() const;

  std::shared_ptr<const Products> whole_;
  Total paid_ = 0;          // by the taken assignments among themselves
  double fresh_range_ = 0;  // of the products, when the multipliers were last zero
  bool empty_ = false;
};

}  // namespace ugm::dense_qap
