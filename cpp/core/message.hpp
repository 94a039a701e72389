// Text for error messages.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "include/ugm/ugm.hpp"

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

}  // namespace ugm
