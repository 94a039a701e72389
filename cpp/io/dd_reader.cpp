#include "io/dd_reader.hpp"

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace ugm {
namespace {

constexpr std::size_t kMaxLine = 1 << 20;
constexpr std::int64_t kMaxIdleBytes = 64 << 20;  // of comments, padding and other unused text
constexpr std::int64_t kRecordBytes = 128;        // what a record may take before it counts as idle
constexpr const char* kHeaderForm = "p nodes labels assignments pairs";

bool separates(char c) { return c == ' ' || c == '\t' || c == '\r' || c == ',' || c == ';'; }

// A field as it can be shown in a message.
std::string quoted(std::string_view field) {
  std::string shown(field.substr(0, 30));
  for (char& c : shown)
    if (c < ' ' || c > '~') c = '?';
  return "'" + shown + "'";
}

bool parse(std::string_view field, double& value) {
#ifdef __cpp_lib_to_chars
  if (field.size() > 1 && field[0] == '+' && field[1] != '-') field.remove_prefix(1);
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  return error == std::errc() && end == field.data() + field.size();
#else
  const std::string copy(field);
  char* end;
  value = std::strtod(copy.c_str(), &end);
  return end == copy.c_str() + copy.size();
#endif
}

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
  partial_.append(piece);
  if (partial_.size() > kMaxLine) read_line(partial_);
}

std::string_view DdReader::next_field() {
  std::size_t begin = 0;
  while (begin < rest_.size() && separates(rest_[begin])) ++begin;
  std::size_t end = begin;
  while (end < rest_.size() && !separates(rest_[end])) ++end;
  const std::string_view found = rest_.substr(begin, end - begin);
  rest_.remove_prefix(end);
  return found;
}

std::string_view DdReader::field(const char* form) {
  const std::string_view found = next_field();
  if (found.empty()) fail("the line is incomplete; expected '", form, "'");
  return found;
}

std::int64_t DdReader::integer(const char* name, const char* form) {
  const std::string_view digits = field(form);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc() && end == digits.data() + digits.size() && value >= 0) return value;
  double real;  // as numpy.savetxt writes whole numbers
  if (!parse(digits, real) || !(real >= 0 && real < 0x1p53) || real != std::floor(real))
    fail(name, " ", quoted(digits), " is not a whole number from 0; expected '", form, "'");
  return static_cast<std::int64_t>(real);
}

int DdReader::index(const char* name, std::int64_t count, const char* form) {
  const std::int64_t value = integer(name, form);
  if (value >= count)
    fail(name, " ", value, " is out of range: the 'p' line declares ", count, " ", name,
         "s, numbered from 0");
  return static_cast<int>(value);
}

double DdReader::cost(const char* form) {
  const std::string_view digits = field(form);
  double value;
  if (!parse(digits, value)) fail("cost ", quoted(digits), " is not a number");
  if (!valid_cost(value)) fail("the cost is ", cost_fault(value));
  end_of_line(form);
  return value;
}

void DdReader::end_of_line(const char* form) {
  const std::string_view extra = next_field();
  if (!extra.empty() && extra[0] != '#')
    fail("unexpected ", quoted(extra), " after '", form, "' (decimals need a point, not a comma)");
}

int DdReader::slot(std::int64_t id) {
  const auto size = static_cast<std::int64_t>(listed_.size());
  if (id < size && listed_[id].id == id) return static_cast<int>(id);
  if (const auto found = slots_.find(id); found != slots_.end()) return found->second;
  if (size == promised_assignments_)
    fail("unknown assignment id ", id, ": the 'p' line declares only ", size, " assignments");
  if (id != size) slots_.emplace(id, static_cast<int>(size));
  listed_.push_back({id, line_});
  return static_cast<int>(size);
}

void DdReader::read_line(std::string_view line) {
  ++line_;
  if (line.size() > kMaxLine) fail("the line is longer than 1 MB; this is not a .dd file");
  rest_ = line;
  std::string kind(next_field());
  for (char& c : kind) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const char letter = kind.size() == 1 ? kind[0] : '\0';
  const auto numbers_follow = [&] {
    const std::string_view kept = rest_, first = next_field();
    rest_ = kept;
    return !first.empty() && first[0] >= '0' && first[0] <= '9';
  };

  std::int64_t used = kRecordBytes;
  if (!has_header_) {  // anything above the header that is not a record is a title
    used = 0;
    if (letter == 'p' && numbers_follow())
      read_header();
    else if ((letter == 'a' || letter == 'e') && numbers_follow())
      fail("an '", letter, "' line comes before the header '", kHeaderForm, "'");
  } else if (letter == 'e') {
    if (static_cast<std::int64_t>(pairs_.size()) == promised_pairs_)
      fail("more 'e' lines than the ", promised_pairs_, " that the 'p' line declares");
    read_term(pairs_, "e id id cost");
  } else if (letter == 'a') {
    read_assignment();
  } else if (letter == 't') {
    if (triples_.size() == kMaxTerms) fail("too many 't' lines: the limit is ", kMaxTerms);
    read_term(triples_, "t id id id cost");
  } else if (letter == 'u') {
    double& price = unmatched_[index("node", nodes_, "u node cost")];
    if (price != 0) fail("this node already has a 'u' line");
    price = cost("u node cost");
    priced_ = true;
    if (price == 0) used = 0;
  } else if (letter == 'p' || kind == "gm") {
    fail("a second problem starts here; files with several graphs are not supported");
  } else {
    used = 0;
    if (kind == "full")
      full_ = true;
    else if (!(kind.empty() || letter == 'c' || kind[0] == '#' || kind == "i0" || kind == "i1" ||
               kind == "n0" || kind == "n1"))
      fail("unknown line type ", quoted(kind), "; comments start with 'c' or '#'");
  }
  idle_bytes_ += std::max<std::int64_t>(0, static_cast<std::int64_t>(line.size()) + 8 - used);
  if (idle_bytes_ > kMaxIdleBytes) fail("more than 64 MB of the file is comments or blank space");
}

void DdReader::read_header() {
  const auto count = [&](const char* name, std::int64_t limit) {
    const std::int64_t value = integer("count", kHeaderForm);
    if (value > limit) fail("the header declares ", value, " ", name, ": the limit is ", limit);
    return value;
  };
  nodes_ = count("nodes", kMaxSide);
  labels_ = count("labels", kMaxSide);
  promised_assignments_ = count("assignments", kMaxCandidates);
  promised_pairs_ = count("pair terms", kMaxTerms);
  end_of_line(kHeaderForm);
  unmatched_.assign(nodes_, 0);
  pairs_.reserve(std::min<std::int64_t>(promised_pairs_, 1 << 20));  // the header may be wrong
  has_header_ = true;
}

void DdReader::read_assignment() {
  constexpr const char* kForm = "a id node label cost";
  if (assignments_++ == promised_assignments_)
    fail("more 'a' lines than the ", promised_assignments_, " that the 'p' line declares");
  Listed& listed = listed_[slot(integer("id", kForm))];
  if (listed.node >= 0) fail("assignment id ", listed.id, " is already on line ", listed.line);
  listed.line = line_;
  listed.node = index("node", nodes_, kForm);
  listed.label = index("label", labels_, kForm);
  listed.cost = cost(kForm);
}

template <int N>
void DdReader::read_term(std::vector<Term<N>>& terms, const char* form) {
  Term<N> term;
  for (int& choice : term.choice) choice = slot(integer("id", form));
  term.cost = cost(form);
  terms.push_back(term);
}

Model DdReader::finish() {
  if (!partial_.empty()) read_line(std::exchange(partial_, {}));
  if (!has_header_)
    reject("no header '", kHeaderForm, "' found; a .dd file is UTF-8 or ASCII text");
  for (const Listed& listed : listed_)
    if (listed.node < 0) reject("line ", listed.line, ": unknown assignment id ", listed.id);
  if (assignments_ < promised_assignments_ ||
      static_cast<std::int64_t>(pairs_.size()) < promised_pairs_)
    fail("the file is truncated: it ends after ", assignments_, " of ", promised_assignments_,
         " 'a' lines and ", pairs_.size(), " of ", promised_pairs_, " 'e' lines");
  if (full_ && priced_) reject("a file cannot have both a 'full' line and 'u' lines");

  std::vector<Listed> sorted = listed_;
  std::sort(sorted.begin(), sorted.end(), [](const Listed& a, const Listed& b) {
    return std::tie(a.node, a.label, a.line) < std::tie(b.node, b.label, b.line);
  });
  Builder builder(nodes_, labels_, assignments_);
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    const Listed& a = sorted[k];
    if (k > 0 && a.node == sorted[k - 1].node && a.label == sorted[k - 1].label)
      reject("line ", a.line, ": node ", a.node, " and label ", a.label,
             " already have an assignment on line ", sorted[k - 1].line);
    builder.add_candidate(a.node, a.label, a.cost);
  }
  builder.close_candidates(full_ ? std::nullopt : std::optional(std::move(unmatched_)));

  std::vector<Assignment> at;
  for (const Listed& a : listed_) at.push_back(builder.assignment(a.node, a.label));
  builder.reserve_pairs(pairs_.size());
  for (const Term<2>& term : std::exchange(pairs_, {}))
    builder.add(at[term.choice[0]], at[term.choice[1]], term.cost);
  for (const Term<3>& term : std::exchange(triples_, {}))
    builder.add(at[term.choice[0]], at[term.choice[1]], at[term.choice[2]], term.cost);
  return builder.finish();
}

}  // namespace ugm
