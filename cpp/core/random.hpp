// Seeded random numbers. Unlike <random>'s distributions, they are the same on every platform.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace ugm {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {  // SplitMix64
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  int below(int count) { return static_cast<int>((next() >> 32) * count >> 32); }
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  void shuffle(std::vector<int>& items) {
    for (int k = static_cast<int>(items.size()); k > 1; --k)
      std::swap(items[k - 1], items[below(k)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace ugm
