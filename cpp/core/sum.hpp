// Sums of doubles that keep the digits a large offset would otherwise swallow.
#pragma once

#include <cmath>
#include <limits>

namespace ugm {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// What the rounded sum `total` of a and b falls short of the true one by (Knuth's two-sum).
inline double rounding_error(double a, double b, double total) {
  const double part = total - a;
  return (a - (total - part)) + (b - part);
}

class Sum {
 public:
  Sum(double value = 0) : high_(value) {}

  Sum& operator+=(double value) {
    const double total = high_ + value;
    if (std::isfinite(total)) low_ += rounding_error(high_, value, total);
    high_ = total;
    return *this;
  }

  friend Sum operator+(Sum sum, double value) { return sum += value; }
  friend double operator-(Sum a, const Sum& b) { return (a + -b.high_ + -b.low_).value(); }

  double value() const { return high_ + low_; }

 private:
  double high_, low_ = 0;
};

}  // namespace ugm
