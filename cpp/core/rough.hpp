// A power of two and its inverse, right to 6%, and the same on every platform. A float's bits, read
// as an integer, are a piecewise linear logarithm (Schraudolph 1999).
#pragma once

#include <cstdint>
#include <cstring>

namespace ugm {

// For powers within 126 of 0.
inline float rough_exp2(double power) {
  const auto bits = static_cast<std::int32_t>((power + 127) * 0x1p23);
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

inline float rough_log2(float value) {
  std::int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return static_cast<float>(bits - (127 << 23)) * 0x1p-23f;
}

}  // namespace ugm
