#include "multi/cut.hpp"

#include "multi/network_costs.hpp"

namespace ugm::multi {
namespace {

// Calls visit(candidates, cost) for each term, with its candidates numbered through all nodes.
template <int N, class Visit>
void each_term(const Model& model, const TermSet<N>& set, Visit visit) {
  for (const Group<N>& group : set.groups) {
    int first[N], candidates[N];
    for (int d = 0; d < N; ++d) first[d] = model.first[group.node[d]];
    const Term<N>* end = set.terms.data() + group.end;
    for (const Term<N>* term = set.terms.data() + group.begin; term != end; ++term) {
      for (int d = 0; d < N; ++d) candidates[d] = first[d] + term->choice[d];
      visit(candidates, term->cost);
    }
  }
}

// What each candidate costs beyond no match, while the other nodes keep their labels. A forbidding
// term counts for nothing here, because the move may get out of its way.
std::vector<double> marginal_costs(const Model& model, const Labeling& labeling) {
  std::vector<double> costs = model.cost;
  std::vector<char> taken(costs.size());
  for (int i = 0; i < model.nodes; ++i) {
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) {
      costs[c] -= model.unmatched[i];
      taken[c] = model.label[c] == labeling[i];
    }
  }
  each_term(model, model.pairs, [&](const int* c, double cost) {
    if (taken[c[1]] && cost < kInfinity) costs[c[0]] += cost;
    if (taken[c[0]] && cost < kInfinity) costs[c[1]] += cost;
  });
  each_term(model, model.triples, [&](const int* c, double cost) {
    for (int d = 0; d < 3; ++d)
      if (taken[c[(d + 1) % 3]] && taken[c[(d + 2) % 3]] && cost < kInfinity) costs[c[d]] += cost;
  });
  return costs;
}

}  // namespace

Cut::Cut(const MultiProblem& graphs, const Cliques& cliques, std::vector<Side> sides,
         Budget& budget)
    : graphs_(graphs),
      cliques_(cliques),
      sides_(std::move(sides)),
      budget_(budget),
      part_(graphs.nodes(), -1) {
  const auto number = [&](Side side, int& count) {
    std::vector<int> part_of(graphs.nodes(), -1);
    for (int g = 0; g < graphs.graphs(); ++g)
      for (int v = graphs.first(g); sides_[g] == side && v < graphs.first(g + 1); ++v) {
        int& part = part_of[cliques[v]];
        part_[v] = part < 0 ? part = count++ : part;
      }
    return part_of;
  };
  const std::vector<int> row = number(Side::kRows, rows_);
  const std::vector<int> column = number(Side::kColumns, columns_);
  current_.resize(rows_);
  for (int c = 0; c < graphs.nodes(); ++c)
    if (row[c] >= 0) current_[row[c]] = column[c];
  for (int g = 0; g < graphs.graphs(); ++g)
    if (sides_[g] == Side::kRows)
      for (int p : graphs.pairs_of(g))
        if (sides_[graphs.pair(p).other(g)] == Side::kColumns) crossing_.push_back(p);
  budget.spend(5 * Work{graphs.nodes()});
}

Cut::Option Cut::option(const Pair& pair, int node, int label) const {
  const int one = parts(pair.one)[node], two = parts(pair.two)[label];
  return rows_are_nodes(pair) ? Option{one, two} : Option{two, one};
}

// What must be on a row's shortlist is offered at minus infinity.
Lists<Cut::Offer> Cut::offers(const std::vector<Labeling>& suggested, bool all,
                              Projection& projection) const {
  std::vector<std::pair<Option, double>> found;
  for (int row = 0; row < rows_; ++row)
    if (current_[row] != kUnmatched) found.push_back({{row, current_[row]}, -kInfinity});
  for (int p : crossing_) {
    const Pair& pair = graphs_.pair(p);
    const Model& model = *pair.model;
    for (int i = 0; i < static_cast<int>(suggested[p].size()); ++i)
      if (suggested[p][i] != kUnmatched)
        found.emplace_back(option(pair, i, suggested[p][i]), -kInfinity);
    if (!all) continue;
    const Labeling matching = projection.matching(cliques_, pair);
    if (model.networks) {
      for (const auto& [own, cost] : best_assignments(model, matching, budget_))
        found.emplace_back(option(pair, own.node, own.label), cost);
      continue;
    }
    const std::vector<double> costs = marginal_costs(model, matching);
    for (int i = 0; i < model.nodes; ++i)
      for (int c = model.first[i]; c < model.first[i + 1]; ++c)
        found.emplace_back(option(pair, i, model.label[c]), costs[c]);
    budget_.spend(pair.scan_work());
  }
  budget_.spend(10 * static_cast<Work>(found.size()));
  return {rows_, [&](auto add) {
            for (const auto& [option, cost] : found) add(option.row, Offer{option.column, cost});
          }};
}

Builder Cut::shortlist(const Lists<Offer>& offers, int breadth) const {
  Builder builder(rows_, columns_, 0);
  std::vector<int> place(columns_, -1);
  std::vector<Offer> sums;
  for (int row = 0; row < rows_; ++row) {
    sums.clear();
    for (const Offer& offer : offers[row]) {
      if (place[offer.column] < 0) {
        place[offer.column] = static_cast<int>(sums.size());
        sums.push_back({offer.column, 0});
      }
      sums[place[offer.column]].cost += offer.cost;
    }
    std::size_t kept = breadth;
    for (const Offer& sum : sums) {
      place[sum.column] = -1;
      kept += sum.cost == -kInfinity;
    }
    if (kept < sums.size()) {
      std::nth_element(sums.begin(), sums.begin() + kept, sums.end(), [](Offer a, Offer b) {
        return std::pair(a.cost, a.column) < std::pair(b.cost, b.column);
      });
      sums.resize(kept);
    }
    std::sort(sums.begin(), sums.end(), [](Offer a, Offer b) { return a.column < b.column; });
    for (const Offer& sum : sums) builder.add_candidate(row, sum.column, 0);
  }
  builder.close_candidates(std::vector<double>(rows_, 0));
  return builder;
}

// `member` has a -1 for each column, before and after.
void Cut::add_costs(const Pair& pair, Builder& builder, std::vector<int>& member) const {
  const Model &model = *pair.model, &merged = builder.model();
  const bool straight = rows_are_nodes(pair);
  const int near = straight ? pair.one : pair.two, far = pair.other(near);
  for (int b = 0; b < graphs_.size(far); ++b) member[parts(far)[b]] = b;

  std::vector<Candidate> listed;
  std::vector<Assignment> meant;  // by each of those, in the pair's own problem
  Work work = pair.scan_work();
  for (int a = 0; a < graphs_.size(near); ++a) {
    const int row = parts(near)[a];
    work += 10 * merged.count(row);
    for (int k = 0; k < merged.count(row); ++k) {
      const Candidate candidate{row, k, merged.label[merged.first[row] + k]};
      const int b = member[candidate.label], node = straight ? a : b;
      if (b < 0) continue;
      const int label = straight ? b : a;
      const double cost = pair.cost(node, label);
      builder.add(candidate,
                  cost == kInfinity ? pair.surcharge(node) : cost - model.unmatched[node]);
      if (cost < kInfinity) listed.push_back(candidate), meant.push_back({node, label});
    }
  }
  for (int b = 0; b < graphs_.size(far); ++b) member[parts(far)[b]] = -1;
  if (model.networks) {
    budget_.spend(work);
    return add_network_terms(*model.networks, meant, listed, builder, budget_);
  }
  std::vector<int> place(model.label.size(), -1);  // of each candidate, in `listed`
  for (int k = 0; k < static_cast<int>(meant.size()); ++k)
    place[model.first[meant[k].node] + model.choice(meant[k].node, meant[k].label)] = k;
  each_term(model, model.pairs, [&](const int* c, double cost) {
    if ((place[c[0]] | place[c[1]]) < 0) return;
    builder.add(listed[place[c[0]]], listed[place[c[1]]], cost);
    work += 30;
  });
  each_term(model, model.triples, [&](const int* c, double cost) {
    if ((place[c[0]] | place[c[1]] | place[c[2]]) < 0) return;
    builder.add(listed[place[c[0]]], listed[place[c[1]]], listed[place[c[2]]], cost);
    work += 50;
  });
  budget_.spend(work);
}

Model Cut::problem(const std::vector<Labeling>& suggested, int breadth,
                   Projection& projection) const {
  Builder builder = shortlist(offers(suggested, breadth > 0, projection), breadth);
  std::vector<int> member(columns_, -1);
  for (int p : crossing_) add_costs(graphs_.pair(p), builder, member);
  return builder.finish();
}

Cliques Cut::joined(const Labeling& columns) const {
  Cliques cliques = part_;
  int unused = columns_ + rows_;
  for (int g = 0; g < graphs_.graphs(); ++g)
    for (int v = graphs_.first(g); v < graphs_.first(g + 1); ++v) {
      if (sides_[g] == Side::kAbsent) cliques[v] = unused++;
      if (sides_[g] != Side::kRows) continue;
      cliques[v] = columns[part_[v]] == kUnmatched ? columns_ + part_[v] : columns[part_[v]];
    }
  return cliques;
}

}  // namespace ugm::multi
