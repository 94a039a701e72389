// One line of a .dd file, read field by field. `form` is what the line should look like.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/message.hpp"

namespace ugm {

class DdLine {
 public:
  DdLine(std::string_view text, std::int64_t number);

  const std::string& kind() const { return kind_; }  // the first field, in lower case
  char letter() const { return kind_.size() == 1 ? kind_[0] : '\0'; }
  std::int64_t number() const { return number_; }
  bool numbers_follow() const;
  std::string_view next_field() const;
  // Whether the last field that was read is a number with nothing after it, not even a space.
  bool ends_in_number() const { return ends_in_number_; }
  // Makes the next field the line's kind.
  void skip_prefix() { *this = DdLine(rest_, number_); }

  std::int64_t integer(const char* name, const char* form);
  int index(const char* name, std::int64_t count, const char* form);
  double cost(const char* form);  // which ends the line
  void end(const char* form);

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    reject("line ", number_, ": ", parts...);
  }

  // A field as it can be shown in a message.
  static std::string shown(std::string_view field);

 private:
  std::string_view field(const char* form);

  std::string_view rest_;
  std::int64_t number_;
  std::string kind_;
  bool ends_in_number_ = false;
};

}  // namespace ugm
