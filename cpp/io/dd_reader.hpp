// Reads the .dd format piece by piece, so that a file's text is never in memory as a whole.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "model/builder.hpp"

namespace ugm {

// Faults raise std::invalid_argument with the line and the cause.
class DdReader {
 public:
  // The next stretch of text. It may end in the middle of a line.
  void feed(std::string_view piece);
  Model finish();

 private:
  struct Listed {
    std::int64_t id, line;  // where it was defined or, until then, first used
    int node = -1, label = -1;
    double cost = 0;
  };

  void read_line(std::string_view line);
  void read_header();
  void read_assignment();
  template <int N>
  void read_term(std::vector<Term<N>>& terms, const char* form);

  std::string_view next_field();
  std::string_view field(const char* form);
  std::int64_t integer(const char* name, const char* form);
  int index(const char* name, std::int64_t count, const char* form);
  double cost(const char* form);
  void end_of_line(const char* form);
  int slot(std::int64_t id);

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    reject("line ", line_, ": ", parts...);
  }

  std::string partial_;    // an unfinished line
  std::string_view rest_;  // the unread part of the current line
  std::int64_t line_ = 0, idle_bytes_ = 0;
  bool has_header_ = false, full_ = false, priced_ = false;
  std::int64_t nodes_ = 0, labels_ = 0, promised_assignments_ = 0, promised_pairs_ = 0;
  std::int64_t assignments_ = 0;
  std::vector<Listed> listed_;
  std::unordered_map<std::int64_t, int> slots_;  // the ids that differ from their slot
  std::vector<Term<2>> pairs_;                   // with slots as choices
  std::vector<Term<3>> triples_;
  std::vector<double> unmatched_;
};

}  // namespace ugm
