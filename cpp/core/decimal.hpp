// Reads a number with a decimal point, whatever the process's locale.
#pragma once

#include <charconv>
#include <string_view>

#ifndef __cpp_lib_to_chars
#include <locale.h>
#include <stdlib.h>

#include <cerrno>
#include <cmath>
#include <string>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif
#endif

namespace ugm {

// Whether all of `field` is one number that a double can hold.
inline bool parse_decimal(std::string_view field, double& value) {
#ifdef __cpp_lib_to_chars
  if (field.size() > 1 && field[0] == '+' && field[1] != '-') field.remove_prefix(1);
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  return error == std::errc() && end == field.data() + field.size();
#else  // libc++, as on macOS, has no from_chars for doubles. This accepts the same fields.
  if (field.empty() || field.find_first_of("xX \t\n\v\f\r") != field.npos) return false;
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string copy(field);
  char* end;
  errno = 0;
  value = strtod_l(copy.c_str(), &end, plain);
  const bool out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  return !out_of_range && end == copy.c_str() + copy.size();
#endif
}

}  // namespace ugm
