#include "io/dd_line.hpp"

#include <charconv>
#include <cmath>

#include "core/decimal.hpp"
#include "model/builder.hpp"

namespace ugm {
namespace {

bool separates(char c) { return c == ' ' || c == '\t' || c == '\r' || c == ',' || c == ';'; }

std::string_view take_field(std::string_view& rest) {
  std::size_t begin = 0;
  while (begin < rest.size() && separates(rest[begin])) ++begin;
  std::size_t end = begin;
  while (end < rest.size() && !separates(rest[end])) ++end;
  const std::string_view found = rest.substr(begin, end - begin);
  rest.remove_prefix(end);
  return found;
}

}  // namespace

DdLine::DdLine(std::string_view text, std::int64_t number)
    : rest_(text), number_(number), kind_(take_field(rest_)) {
  for (char& c : kind_)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
}

std::string DdLine::shown(std::string_view field) {
  std::string start(field.substr(0, 30));
  for (char& c : start)
    if (c < ' ' || c > '~') c = '?';
  return "'" + start + "'";
}

std::string_view DdLine::next_field() const {
  std::string_view rest = rest_;
  return take_field(rest);
}

bool DdLine::numbers_follow() const {
  const std::string_view first = next_field();
  return !first.empty() && first[0] >= '0' && first[0] <= '9';
}

std::string_view DdLine::field(const char* form) {
  const std::string_view found = take_field(rest_);
  if (found.empty()) fail("the line is incomplete; expected '", form, "'");
  ends_in_number_ = rest_.empty() && found.back() <= '9';  // unlike 'inf'
  return found;
}

std::int64_t DdLine::integer(const char* name, const char* form) {
  const std::string_view digits = field(form);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc() && end == digits.data() + digits.size() && value >= 0) return value;
  double real;  // as numpy.savetxt writes whole numbers
  if (!parse_decimal(digits, real) || !(real >= 0 && real < 0x1p53) || real != std::floor(real))
    fail(name, " ", shown(digits), " is not a whole number from 0; expected '", form, "'");
  return static_cast<std::int64_t>(real);
}

int DdLine::index(const char* name, std::int64_t count, const char* form) {
  const std::int64_t value = integer(name, form);
  if (value >= count)
    fail(name, " ", value, " is out of range: the 'p' line allows ", count, " ", name,
         "s, numbered from 0");
  return static_cast<int>(value);
}

double DdLine::cost(const char* form) {
  const std::string_view digits = field(form);
  double value;
  if (!parse_decimal(digits, value)) fail("cost ", shown(digits), " is not a number");
  if (!valid_cost(value)) fail("the cost is ", cost_fault(value));
  end(form);
  return value;
}

void DdLine::end(const char* form) {
  const std::string_view extra = take_field(rest_);
  if (!extra.empty() && extra[0] != '#')
    fail("unexpected ", shown(extra), " after '", form, "' (decimals need a point, not a comma)");
}

}  // namespace ugm
