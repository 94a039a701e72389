// One problem in a .dd file: a header and the records below it.
//
// Other programs know only 'a' and 'e' lines. What else a problem needs is written as notes, which
// are comments to them. A header whose last count has two leading zeros announces those, and they
// close with 'c: end', so that no cut goes unnoticed.
#pragma once

#include <unordered_map>

#include "io/dd_line.hpp"
#include "model/builder.hpp"

namespace ugm {

inline constexpr const char* kDdHeader = "p nodes labels assignments pairs";

// What the rest of a file may hold. Its problems together have the limits of a single one.
struct DdRoom {
  std::int64_t nodes = kMaxSide, labels = kMaxSide, assignments = kMaxCandidates;
  std::int64_t pairs = kMaxTerms, triples = kMaxTerms;
};

class DdBlock {
 public:
  // A count of 0 in the header is left to the lines below. So is a size of 0, if the block is
  // `alone`: several blocks could disagree on a graph's size.
  DdBlock(DdLine& header, DdRoom& room, bool alone);

  // Returns whether the line added to the problem, as comments do not.
  bool read(DdLine& line, DdRoom& room);
  Model finish(std::int64_t last_line);

  bool has_notes() const { return has_notes_; }
  std::pair<std::int64_t, std::int64_t> shape() const { return {nodes_, labels_}; }

 private:
  struct Listed {
    std::int64_t id, line;  // where it was defined or, until then, first used
    int node = -1, label = -1;
    double cost = 0, rest = 0;
  };

  bool read_note(DdLine& line, DdRoom& room);
  void check_whole(std::int64_t last_line) const;
  bool ends_early() const;
  int read_node(DdLine& line, const char* form);
  void read_assignment(DdLine& line);
  template <int N>
  void read_term(DdLine& line, std::vector<Term<N>>& terms, const char* form);
  int slot(DdLine& line, const char* form);

  bool full_ = false, has_unmatched_ = false, has_notes_ = false, notes_ended_ = false;
  std::int64_t nodes_, labels_, most_nodes_, most_labels_;
  std::int64_t promised_assignments_, promised_pairs_, assignments_ = 0, counted_pairs_ = 0;
  std::vector<Listed> listed_;
  std::unordered_map<std::int64_t, int> slots_;  // the ids that differ from their slot
  std::vector<Term<2>> pairs_;                   // with slots as choices
  std::vector<Term<3>> triples_;
  std::vector<double> unmatched_, shift_;
};

}  // namespace ugm
