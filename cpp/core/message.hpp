// Text for error messages.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace ugm {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw std::invalid_argument(text(parts...));
}

// No matching exists.
struct Infeasible : std::invalid_argument {
  explicit Infeasible(const std::string& cause)
      : std::invalid_argument("infeasible: " + cause), why(cause) {}

  std::string why;
};

}  // namespace ugm
