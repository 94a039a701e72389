#include "io/dd_block.hpp"

#include <tuple>
#include <utility>

namespace ugm {
namespace {

// Counts a line after `seen` of its kind. A header's promise has taken its room already.
void admit(const DdLine& line, std::int64_t seen, std::int64_t promised, std::int64_t& room) {
  if (promised == 0 && room-- == 0)
    line.fail("too many '", line.letter(), "' lines: the limit is ", kMaxTerms, " in a file");
  if (promised > 0 && seen == promised)
    line.fail("more '", line.letter(), "' lines than the ", seen, " that the 'p' line declares");
}
static_assert(kMaxTerms == kMaxCandidates);

}  // namespace

DdBlock::DdBlock(DdLine& header, DdRoom& room, bool alone) {
  const auto count = [&](const char* name, std::int64_t& left, std::int64_t limit) {
    const std::int64_t value = header.integer("count", kDdHeader);
    if (value > left)
      header.fail("the header declares ", value, " ", name, ": the limit is ", limit, " in a file");
    left -= value;
    return value;
  };
  const auto padded = [&](std::string_view zeros) {
    const std::string_view digits = header.next_field();
    return digits.size() > zeros.size() && digits.substr(0, zeros.size()) == zeros &&
           digits.find_first_not_of("0123456789") == digits.npos;
  };
  const bool in_columns = padded("0");
  nodes_ = count("nodes", room.nodes, kMaxSide);
  labels_ = count("labels", room.labels, kMaxSide);
  promised_assignments_ = count("assignments", room.assignments, kMaxCandidates);
  has_notes_ = padded("00") && !in_columns;
  promised_pairs_ = count("pair terms", room.pairs, kMaxTerms);
  header.end(kDdHeader);
  most_nodes_ = nodes_ == 0 && alone ? room.nodes : nodes_;
  most_labels_ = labels_ == 0 && alone ? room.labels : labels_;
  unmatched_.assign(nodes_, 0);
  pairs_.reserve(std::min<std::int64_t>(promised_pairs_, 1 << 20));  // the header may be wrong
}

bool DdBlock::read(DdLine& line, DdRoom& room) {
  switch (line.letter()) {
    case 'e':
      admit(line, counted_pairs_++, promised_pairs_, room.pairs);
      read_term(line, pairs_, "e id id cost");
      return true;
    case 'a':
      admit(line, assignments_++, promised_assignments_, room.assignments);
      read_assignment(line);
      return true;
    case 't':
      if (room.triples-- == 0) line.fail("too many 't' lines: the limit is ", kMaxTerms);
      read_term(line, triples_, "t id id id cost");
      return true;
    case 'u': {
      const int node = read_node(line, "u node cost");
      double& cost = unmatched_[node];
      if (cost != 0) line.fail("this node already has a 'u' line");
      cost = line.cost("u node cost");
      has_unmatched_ = true;
      return cost != 0;
    }
  }
  const std::string& kind = line.kind();
  if (has_notes_ && kind == "c:") return read_note(line, room);
  if (kind == "full")
    full_ = true;
  else if (!(kind.empty() || kind[0] == 'c' || kind[0] == '#' || kind == "i0" || kind == "i1" ||
             kind == "n0" || kind == "n1"))
    line.fail("unknown line type ", DdLine::shown(kind), "; comments start with 'c' or '#'");
  return false;
}

bool DdBlock::read_note(DdLine& line, DdRoom& room) {
  line.skip_prefix();
  const std::string& kind = line.kind();
  if (kind == "full" || kind == "u") return read(line, room);
  if (kind == "end") {
    notes_ended_ = true;
    return false;
  }
  if (kind == "e") {
    if (room.triples-- == 0) line.fail("too many 'c: e' lines: the limit is ", kMaxTerms);
    read_term(line, pairs_, "c: e id id cost");
    return true;
  }
  if (kind != "shift" && kind != "rest") line.fail("unknown note ", DdLine::shown(kind));
  const char* form = kind == "shift" ? "c: shift node cost" : "c: rest id cost";
  const int index = kind == "shift" ? read_node(line, form) : slot(line, form);
  shift_.resize(nodes_);
  double& amount = kind == "shift" ? shift_[index] : listed_[index].rest;
  if (amount != 0) line.fail("this note is repeated");
  amount = line.cost(form);
  if (amount > kMaxCost) line.fail("the cost is above 1e290");
  return amount != 0;
}

int DdBlock::slot(DdLine& line, const char* form) {
  const std::int64_t id = line.integer("id", form);
  const auto size = static_cast<std::int64_t>(listed_.size());
  if (id < size && listed_[id].id == id) return static_cast<int>(id);
  if (const auto found = slots_.find(id); found != slots_.end()) return found->second;
  if (size == kMaxCandidates) line.fail("too many assignment ids: the limit is ", size);
  if (size == promised_assignments_ && size > 0)
    line.fail("unknown assignment id ", id, ": the 'p' line declares only ", size, " assignments");
  if (id != size) slots_.emplace(id, static_cast<int>(size));
  paced_push(listed_, {id, line.number()});
  return static_cast<int>(size);
}

int DdBlock::read_node(DdLine& line, const char* form) {
  const int node = line.index("node", most_nodes_, form);
  if (node >= nodes_) unmatched_.resize(nodes_ = node + 1);
  return node;
}

void DdBlock::read_assignment(DdLine& line) {
  constexpr const char* kForm = "a id node label cost";
  Listed& listed = listed_[slot(line, kForm)];
  if (listed.node >= 0) line.fail("assignment id ", listed.id, " is already on line ", listed.line);
  listed.line = line.number();
  listed.node = read_node(line, kForm);
  listed.label = line.index("label", most_labels_, kForm);
  labels_ = std::max<std::int64_t>(labels_, listed.label + 1);
  listed.cost = line.cost(kForm);
}

template <int N>
void DdBlock::read_term(DdLine& line, std::vector<Term<N>>& terms, const char* form) {
  Term<N> term;
  for (int& choice : term.choice) choice = slot(line, form);
  term.cost = line.cost(form);
  paced_push(terms, term);
}

// Whether assignments that are listed in order stop before the last node, or inside a full table.
bool DdBlock::ends_early() const {
  bool ascending = true, by_rows = true, by_columns = true;
  for (std::int64_t k = 0; k < assignments_; ++k) {
    const Listed& a = listed_[k];
    ascending &= k == 0 || listed_[k - 1].node <= a.node;
    by_rows &= a.node * labels_ + a.label == k;
    by_columns &= a.label * nodes_ + a.node == k;
  }
  if (by_rows || by_columns) return assignments_ < nodes_ * labels_;
  return ascending && listed_.back().node + 1 < nodes_;
}

void DdBlock::check_whole(std::int64_t last_line) const {
  for (const Listed& listed : listed_)
    if (listed.node < 0) reject("line ", listed.line, ": unknown assignment id ", listed.id);
  if (assignments_ < promised_assignments_ || counted_pairs_ < promised_pairs_)
    reject("line ", last_line, ": the file is truncated: the problem ends after ", assignments_,
           " of ", promised_assignments_, " 'a' lines and ", counted_pairs_, " of ",
           promised_pairs_, " 'e' lines");
  if (has_notes_ && !notes_ended_)
    reject("line ", last_line, ": the file is truncated: the line 'c: end' is missing, which the ",
           "leading zeros in the 'p' line announce");
  if (promised_assignments_ == 0 && assignments_ > 0 && pairs_.empty() && triples_.empty() &&
      ends_early())
    reject("line ", last_line, ": the file may be truncated: its 'a' lines stop at node ",
           listed_.back().node, " and label ", listed_.back().label, " of ", nodes_, " x ", labels_,
           "; if they are whole, put their count of ", assignments_, " in the 'p' line");
}

Model DdBlock::finish(std::int64_t last_line) {
  check_whole(last_line);
  if (full_ && has_unmatched_)
    reject("line ", last_line, ": the problem that ends here has both a 'full' line and 'u' lines");

  std::vector<int> order(listed_.size());
  std::iota(order.begin(), order.end(), 0);
  paced_sort(order, [&](int k, int l) {
    const Listed &a = listed_[k], &b = listed_[l];
    return std::tie(a.node, a.label, a.line) < std::tie(b.node, b.label, b.line);
  });
  if (has_notes_) shift_.resize(nodes_);
  Builder builder(nodes_, labels_, assignments_);
  for (std::size_t k = 0; k < order.size(); ++k) {
    Pace::step(k, 30);
    const Listed &a = listed_[order[k]], &before = listed_[order[k - (k > 0)]];
    if (k > 0 && a.node == before.node && a.label == before.label)
      reject("line ", a.line, ": node ", a.node, " and label ", a.label,
             " already have an assignment on line ", before.line);
    const double cost = has_notes_ ? (a.cost + shift_[a.node]) + a.rest : a.cost;
    if (!valid_cost(cost)) reject("line ", a.line, ": with its notes, this is ", cost_fault(cost));
    builder.add_candidate(a.node, a.label, cost);
  }
  builder.close_candidates(full_ ? std::nullopt : std::optional(std::move(unmatched_)));

  std::vector<Candidate> at;
  at.reserve(listed_.size());
  std::size_t steps = 0;
  for (const Listed& a : listed_) {
    Pace::step(steps++, 30);
    at.push_back(builder.candidate(a.node, a.label));
  }
  for (const Term<2>& term : pairs_) {
    Pace::step(steps++, 10);
    builder.expect_pairs(at[term.choice[0]].node, at[term.choice[1]].node, term.cost != 0);
  }
  builder.make_room();
  for (const Term<2>& term : std::exchange(pairs_, {})) {
    Pace::step(steps++, 20);
    builder.add(at[term.choice[0]], at[term.choice[1]], term.cost);
  }
  for (const Term<3>& term : std::exchange(triples_, {})) {
    Pace::step(steps++, 50);
    builder.add(at[term.choice[0]], at[term.choice[1]], at[term.choice[2]], term.cost);
  }
  return builder.finish();
}

}  // namespace ugm
