// Order statistics. Each takes at least one value, and reorders them.
#pragma once

#include <algorithm>
#include <vector>

namespace ugm {

// The value that sorting would put at place k.
template <class T>
T kth_smallest(std::vector<T>& values, std::size_t k) {
  const auto kth = values.begin() + static_cast<std::ptrdiff_t>(k);
  std::nth_element(values.begin(), kth, values.end());
  return *kth;
}

template <class T>
T median(std::vector<T>& values) {
  return kth_smallest(values, values.size() / 2);
}

// Of distinct costs, this is the *ordinary* one: neither a few tiny nor many huge ones move it.
template <class T>
T lower_quartile(std::vector<T>& values) {
  return kth_smallest(values, (values.size() - 1) / 4);
}

}  // namespace ugm
