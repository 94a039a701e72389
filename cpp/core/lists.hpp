// One list per key, all in a single array.
#pragma once

#include <numeric>
#include <vector>

namespace ugm {

template <class T>
class Lists {
 public:
  struct Range {
    const T *first, *last;
    const T* begin() const { return first; }
    const T* end() const { return last; }
    int size() const { return static_cast<int>(last - first); }
  };

  Lists() = default;

  // `each(add)` calls add(key, item) for every item. It runs twice.
  template <class Each>
  Lists(int keys, Each each) : start_(keys + 2) {
    each([&](int key, const T&) { ++start_[key + 2]; });
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    items_.resize(start_.back());
    each([&](int key, const T& item) { items_[start_[key + 1]++] = item; });
  }

  Range operator[](int key) const {
    return {items_.data() + start_[key], items_.data() + start_[key + 1]};
  }

 private:
  std::vector<int> start_;
  std::vector<T> items_;
};

}  // namespace ugm
