// Checks the entries of users' arrays, with errors that say which one is at fault.
#pragma once

#include "model/builder.hpp"

namespace ugm {

using Index = std::int64_t;

template <class... Rest>
[[noreturn]] void reject_cost(double cost, const char* name, Index first, Rest... rest) {
  reject(cost_fault(cost), " in ", name, "[", first, (text(", ", rest) + ... + ""), "]");
}

template <class... Where>
double checked(double cost, const char* name, Where... where) {
  if (!valid_cost(cost)) reject_cost(cost, name, where...);
  return cost;
}

[[noreturn]] inline void reject_index(const char* name, Index row, Index column, Index value,
                                      const char* kind, int count) {
  reject(kind, " index out of range: ", name, "[", row, ", ", column, "] is ", value,
         ", but there are ", count, " ", kind, "s");
}

inline int checked_index(const char* name, const Index* rows, Index width, Index row, Index column,
                         const char* kind, int count) {
  const Index value = rows[row * width + column];
  if (value < 0 || value >= count) reject_index(name, row, column, value, kind, count);
  return static_cast<int>(value);
}

}  // namespace ugm
