// Exact sums of doubles: no offset or huge cost swallows a small one.
#pragma once

#include <cmath>
#include <vector>

#include "include/ugm/ugm.hpp"

namespace ugm {

// What the rounded sum `total` of a and b falls short of the true one by (Knuth's two-sum).
inline double rounding_error(double a, double b, double total) {
  const double part = total - a;
  return (a - (total - part)) + (b - part);
}

// Costs that are merged round down, so that a bound on the result is one on the costs as given.
inline double sum_rounded_down(double a, double b) {
  const double total = a + b;
  // Just over half a last place, which leads to the next double (Rump et al. 2009) with no call.
  const double step = std::abs(total) * (0x1p-53 + 0x1p-105);
  return total - (rounding_error(a, b, total) < 0 ? step : 0);
}

class Sum {
 public:
  Sum(double value = 0) : high_(value) {}

  static Sum product(double a, double b) { return Sum(a * b) + std::fma(a, b, -(a * b)); }

  Sum& operator+=(double value) {
    if (!std::isfinite(high_ + value)) {
      high_ += value;
    } else if (const double lost = add(low_, add(high_, value)); lost != 0) {
      grow(rest_, lost);
    }
    return *this;
  }

  friend Sum operator+(Sum sum, double value) { return sum += value; }
  friend Sum operator+(const Sum& a, const Sum& b) { return combined(a, b, 1); }
  Sum less(const Sum& other) const { return combined(*this, other, -1); }
  // Rounded, but its sign is exact.
  friend double operator-(const Sum& a, const Sum& b) { return combined(a, b, -1).value(); }
  friend bool operator<(const Sum& a, const Sum& b) { return a - b < 0; }

  double value() const {
    if (rest_.empty() || !std::isfinite(high_)) return high_ + low_;
    std::vector<double> parts = rest_;
    grow(parts, low_);
    grow(parts, high_);
    double total = 0, lost = 0;
    for (double part : parts) lost += add(total, part);
    return total + lost;
  }

  // The greatest double that is not above it.
  double rounded_down() const {
    const double nearest = value();
    return *this < nearest ? std::nextafter(nearest, -kInfinity) : nearest;
  }
  // The least that is not below it.
  double rounded_up() const {
    const double nearest = value();
    return nearest < *this ? std::nextafter(nearest, kInfinity) : nearest;
  }

 private:
  // Returns what the addition loses.
  static double add(double& total, double value) {
    const double before = total;
    total += value;
    return rounding_error(before, value, total);
  }

  // Adds to a list of ascending numbers whose digits do not overlap (Shewchuk 1997).
  static void grow(std::vector<double>& parts, double value) {
    std::size_t kept = 0;
    for (double part : parts)
      if (const double lost = add(value, part); lost != 0) parts[kept++] = lost;
    parts.resize(kept);
    if (value != 0) parts.push_back(value);
  }

  static Sum combined(Sum a, const Sum& b, double sign) {
    a += sign * b.high_;
    a += sign * b.low_;
    for (double part : b.rest_) a += sign * part;
    return a;
  }

  double high_, low_ = 0;
  std::vector<double> rest_;  // empty unless the terms span more than about 100 bits
};

}  // namespace ugm
