// A small square assignment problem in whole numbers, which is solved again after each change of
// a few costs, and only as far as it takes to pass a limit.
#pragma once

#include <cstdint>
#include <vector>

#include "core/budget.hpp"

namespace ugm {

class WarmAssignment {
 public:
  // Added to a cost, it forbids. No sum of true costs may reach a quarter of it.
  static constexpr int kBan = 1 << 29;

  // All costs and prices are 0 then, and no row has a column.
  void reset(int size);

  int size() const { return size_; }
  int* costs(int row) { return &costs_[row * size_]; }
  int* column_prices() { return &state_[size_]; }
  int column_of(int row) const { return state_[2 * size_ + row]; }
  int row_of(int column) const { return state_[3 * size_ + column]; }
  int row_price(int row) const { return state_[row]; }
  // The sum of the prices and of what was added. No assignment costs less.
  int& bound() { return state_[4 * size_]; }

  // Starts from the columns' prices, which are a guess.
  void start(int constant);
  // Must follow any change of the row's costs, but for a rise outside its own column.
  void reprice(int row);
  // The row keeps its column for good.
  void settle(int row);
  // Gives each row a column, unless that costs more than `limit`. The bound then is above it.
  bool solve(int limit, Budget& budget);

  // Of all but the costs, as a stack.
  void save();
  void restore();

 private:
  static constexpr int kFree = -1;

  bool augment(int row, int limit, Budget& budget);

  int size_ = 0;
  std::vector<int> costs_;
  std::vector<int> state_;  // prices of rows and columns, partners of each, and the bound
  std::vector<int> saved_, waiting_;
  std::vector<int> distance_, closed_, previous_;
  std::vector<std::pair<int, int>> reached_;  // columns, with their distances
};

}  // namespace ugm
