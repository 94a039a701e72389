#include "io/dd_block.hpp"

#include <tuple>
#include <utility>

namespace ugm {

DdBlock::DdBlock(DdLine& header, DdRoom& room) {
  const auto count = [&](const char* name, std::int64_t& left, std::int64_t limit) {
    const std::int64_t value = header.integer("count", kDdHeader);
    if (value > left)
      header.fail("the header declares ", value, " ", name, ": the limit is ", limit, " in a file");
    left -= value;
    return value;
  };
  nodes_ = count("nodes", room.nodes, kMaxSide);
  labels_ = count("labels", room.labels, kMaxSide);
  promised_assignments_ = count("assignments", room.assignments, kMaxCandidates);
  promised_pairs_ = count("pair terms", room.pairs, kMaxTerms);
  header.end(kDdHeader);
  unmatched_.assign(nodes_, 0);
  pairs_.reserve(std::min<std::int64_t>(promised_pairs_, 1 << 20));  // the header may be wrong
}

bool DdBlock::read(DdLine& line, DdRoom& room) {
  switch (line.letter()) {
    case 'e':
      if (static_cast<std::int64_t>(pairs_.size()) == promised_pairs_)
        line.fail("more 'e' lines than the ", promised_pairs_, " that the 'p' line declares");
      read_term(line, pairs_, "e id id cost");
      return true;
    case 'a':
      read_assignment(line);
      return true;
    case 't':
      if (room.triples-- == 0) line.fail("too many 't' lines: the limit is ", kMaxTerms);
      read_term(line, triples_, "t id id id cost");
      return true;
    case 'u': {
      double& price = unmatched_[line.index("node", nodes_, "u node cost")];
      if (price != 0) line.fail("this node already has a 'u' line");
      price = line.cost("u node cost");
      priced_ = true;
      return price != 0;
    }
  }
  const std::string& kind = line.kind();
  if (kind == "full")
    full_ = true;
  else if (!(kind.empty() || kind == "c" || kind[0] == '#' || kind == "i0" || kind == "i1" ||
             kind == "n0" || kind == "n1"))
    line.fail("unknown line type ", DdLine::shown(kind), "; comments start with 'c' or '#'");
  return false;
}

int DdBlock::slot(DdLine& line, const char* form) {
  const std::int64_t id = line.integer("id", form);
  const auto size = static_cast<std::int64_t>(listed_.size());
  if (id < size && listed_[id].id == id) return static_cast<int>(id);
  if (const auto found = slots_.find(id); found != slots_.end()) return found->second;
  if (size == promised_assignments_)
    line.fail("unknown assignment id ", id, ": the 'p' line declares only ", size, " assignments");
  if (id != size) slots_.emplace(id, static_cast<int>(size));
  listed_.push_back({id, line.number()});
  return static_cast<int>(size);
}

void DdBlock::read_assignment(DdLine& line) {
  constexpr const char* kForm = "a id node label cost";
  if (assignments_++ == promised_assignments_)
    line.fail("more 'a' lines than the ", promised_assignments_, " that the 'p' line declares");
  Listed& listed = listed_[slot(line, kForm)];
  if (listed.node >= 0) line.fail("assignment id ", listed.id, " is already on line ", listed.line);
  listed.line = line.number();
  listed.node = line.index("node", nodes_, kForm);
  listed.label = line.index("label", labels_, kForm);
  listed.cost = line.cost(kForm);
}

template <int N>
void DdBlock::read_term(DdLine& line, std::vector<Term<N>>& terms, const char* form) {
  Term<N> term;
  for (int& choice : term.choice) choice = slot(line, form);
  term.cost = line.cost(form);
  terms.push_back(term);
}

Model DdBlock::finish(std::int64_t last_line) {
  for (const Listed& listed : listed_)
    if (listed.node < 0) reject("line ", listed.line, ": unknown assignment id ", listed.id);
  if (assignments_ < promised_assignments_ ||
      static_cast<std::int64_t>(pairs_.size()) < promised_pairs_)
    reject("line ", last_line, ": the file is truncated: the problem ends after ", assignments_,
           " of ", promised_assignments_, " 'a' lines and ", pairs_.size(), " of ", promised_pairs_,
           " 'e' lines");
  if (full_ && priced_)
    reject("line ", last_line, ": the problem that ends here has both a 'full' line and 'u' lines");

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
  for (const Term<2>& term : pairs_)
    builder.expect_pairs(at[term.choice[0]].node, at[term.choice[1]].node, term.cost != 0);
  builder.make_room();
  for (const Term<2>& term : std::exchange(pairs_, {}))
    builder.add(at[term.choice[0]], at[term.choice[1]], term.cost);
  for (const Term<3>& term : std::exchange(triples_, {}))
    builder.add(at[term.choice[0]], at[term.choice[1]], at[term.choice[2]], term.cost);
  return builder.finish();
}

}  // namespace ugm
