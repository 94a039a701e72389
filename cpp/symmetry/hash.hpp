// Hashes. Different ones prove that two things differ; equal ones are always checked.
#pragma once

#include <cstdint>
#include <cstring>

namespace ugm {

using Hash = std::uint64_t;

// Equal for equal costs, and for no others.
inline std::uint64_t bits_of(double cost) {
  cost += 0.0;  // drops the sign of a zero
  std::uint64_t bits;
  std::memcpy(&bits, &cost, sizeof bits);
  return bits;
}

// Mixed well enough that a sum of them stands for a set.
inline Hash hash_of(std::uint64_t a, std::uint64_t b) {
  Hash hash = (a ^ a >> 32) + (b + 1) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
  return hash ^ hash >> 32;
}

}  // namespace ugm
