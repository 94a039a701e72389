// What C++20 has in <bit>.
#pragma once

#include <cstdint>

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace ugm {

// The position of the lowest bit that is set. There must be one.
inline int lowest_bit(std::uint64_t bits) {
#ifdef _MSC_VER
  unsigned long position;
  _BitScanForward64(&position, bits);
  return static_cast<int>(position);
#else
  return __builtin_ctzll(bits);
#endif
}

}  // namespace ugm
