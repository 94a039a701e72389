// Reads the .dd format piece by piece, so that a file's text is never in memory as a whole.
#pragma once

#include <map>

#include "io/dd_block.hpp"

namespace ugm {

inline constexpr int kMaxGraphs = 500;

// Faults raise std::invalid_argument with the line and the cause.
class DdReader {
 public:
  // By the graphs in their 'gm' lines. A file without any has one problem, of graphs 0 and 1.
  using Problems = std::map<std::pair<int, int>, Model>;

  explicit DdReader(DdRoom room = {}) : room_(room) {}

  // The next stretch of text. It may end in the middle of a line.
  void feed(std::string_view piece);
  Problems finish();

  // The numbers of nodes and labels in the problem that is being read, as far as they are known.
  std::pair<std::int64_t, std::int64_t> shape() const { return shape_; }

 private:
  void read_line(std::string_view text, bool ended = true);
  void read_graphs(DdLine& line);
  void open_block(DdLine& header);
  void close_block();

  DdRoom room_;
  std::string partial_;  // an unfinished line
  std::int64_t line_ = 0, idle_bytes_ = 0;
  std::int64_t gm_line_ = 0;  // the last one, if any
  std::pair<int, int> graphs_{0, 1};
  std::map<int, std::pair<std::int64_t, std::int64_t>> sizes_;  // each graph's, and on which line
  std::pair<std::int64_t, std::int64_t> shape_{0, 0};
  std::optional<DdBlock> block_;
  Problems problems_;
};

}  // namespace ugm
