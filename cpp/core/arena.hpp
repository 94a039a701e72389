// Hands out pieces of a few large blocks. They stay where they are until the arena goes.
#pragma once

#include <vector>

#include "core/buffer.hpp"

namespace ugm {

template <class T>
class Arena {
 public:
  T* take(std::size_t count) {
    if (count > left_) {
      left_ = std::max(count, std::clamp<std::size_t>(held_, 1 << 10, 1 << 23));
      held_ += left_;
      next_ = blocks_.emplace_back(left_).data();
    }
    left_ -= count;
    return std::exchange(next_, next_ + count);
  }

  std::size_t bytes() const { return held_ * sizeof(T); }

 private:
  std::vector<Buffer<T>> blocks_;
  T* next_ = nullptr;
  std::size_t left_ = 0, held_ = 0;
};

}  // namespace ugm
