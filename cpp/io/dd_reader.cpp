#include "io/dd_reader.hpp"

#include <utility>

namespace ugm {
namespace {

constexpr std::size_t kMaxLine = 1 << 20;
constexpr std::int64_t kMaxIdleBytes = 64 << 20;  // of comments, padding and other unused text
constexpr std::int64_t kRecordBytes = 128;        // what a record may take before it counts as idle

}  // namespace

void DdReader::feed(std::string_view piece) {
  for (std::size_t end; (end = piece.find('\n')) != piece.npos; piece.remove_prefix(end + 1)) {
    if (partial_.empty()) {
      read_line(piece.substr(0, end));
    } else {
      read_line(partial_.append(piece.substr(0, end)));
      partial_.clear();
    }
  }
  if (block_) shape_ = block_->shape();
  partial_.append(piece);
  if (partial_.size() > kMaxLine) read_line(partial_);
}

void DdReader::read_line(std::string_view text, bool ended) {
  DdLine line(text, ++line_);
  if (text.size() > kMaxLine) line.fail("the line is longer than 1 MB; this is not a .dd file");
  const char letter = line.letter();
  bool used = false;
  if (letter == '\0' && line.kind() == "gm" && (block_ || line.numbers_follow())) {
    read_graphs(line);
  } else if (block_) {
    if (letter == 'p') line.fail("a second problem starts here, with no 'gm' line above it");
    used = block_->read(line, room_);
  } else if (line.numbers_follow()) {  // anything above a header that is not a record is a title
    if (letter == 'p') open_block(line);
    if (letter == 'a' || letter == 'e')
      line.fail("an '", letter, "' line comes before the header '", kDdHeader, "'");
  }
  if (!ended && (line.ends_in_number() || (block_ && block_->has_notes())))
    line.fail("the file may be truncated: its last line has no line break, so it may lack digits; ",
              "if the line is whole, end it with one");
  const std::int64_t bytes = static_cast<std::int64_t>(text.size()) + 8;
  idle_bytes_ += std::max<std::int64_t>(0, bytes - (used ? kRecordBytes : 0));
  if (idle_bytes_ > kMaxIdleBytes)
    line.fail("more than 64 MB of the file is comments or blank space");
}

void DdReader::read_graphs(DdLine& line) {
  constexpr const char* kForm = "gm graph graph";
  if (block_ && !gm_line_)
    line.fail("a second problem starts here, but the first has no 'gm' line");
  if (gm_line_) close_block();
  for (int* graph : {&graphs_.first, &graphs_.second}) {
    const std::int64_t number = line.integer("graph", kForm);
    if (number >= kMaxGraphs) line.fail("graph ", number, ": the limit is ", kMaxGraphs, " graphs");
    *graph = static_cast<int>(number);
  }
  line.end(kForm);
  const auto [i, j] = graphs_;
  if (i == j) line.fail("graph ", i, " is matched with itself");
  if (problems_.count({i, j}) || problems_.count({j, i}))
    line.fail("graphs ", i, " and ", j, " already have a problem");
  gm_line_ = line_;
}

void DdReader::open_block(DdLine& header) {
  const DdRoom before = room_;
  block_.emplace(header, room_, gm_line_ == 0);
  for (const auto& [graph, size] : {std::pair(graphs_.first, before.nodes - room_.nodes),
                                    std::pair(graphs_.second, before.labels - room_.labels)}) {
    const auto [known, where] = sizes_.try_emplace(graph, size, line_).first->second;
    if (known != size)
      header.fail("graph ", graph, " has ", size, " nodes here, but ", known, " on line ", where);
  }
}

void DdReader::close_block() {
  if (!block_ && gm_line_) reject("line ", gm_line_, ": no header '", kDdHeader, "' follows");
  if (!block_) reject("no header '", kDdHeader, "' found; a .dd file is UTF-8 or ASCII text");
  problems_.emplace(graphs_, block_->finish(line_));
  block_.reset();
}

DdReader::Problems DdReader::finish() {
  if (!partial_.empty()) read_line(std::exchange(partial_, {}), false);
  close_block();
  // No header counts the problems, so this is what notices a file that was cut between two.
  if (gm_line_ && problems_.size() == 1)
    reject("line ", gm_line_, ": the file may be truncated: it has a 'gm' line, but no second ",
           "problem; if there are only two graphs, remove this line");
  for (auto a = sizes_.begin(); a != sizes_.end(); ++a)
    for (auto b = std::next(a); b != sizes_.end(); ++b)
      if (!problems_.count({a->first, b->first}) && !problems_.count({b->first, a->first}))
        reject("line ", line_, ": the file is truncated: it has no problem for graphs ", a->first,
               " and ", b->first);
  return std::move(problems_);
}

}  // namespace ugm
