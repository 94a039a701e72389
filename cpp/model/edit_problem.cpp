#include "model/edit_problem.hpp"

#include "core/quantile.hpp"
#include "model/isolated_nodes.hpp"
#include "model/pace.hpp"

namespace ugm {
namespace {

bool before(const Graph::Link& a, const Graph::Link& b) {
  return std::pair(a.from, a.to) < std::pair(b.from, b.to);
}

std::vector<Graph::Tally> tallies(std::vector<int> kinds) {
  std::sort(kinds.begin(), kinds.end());
  std::vector<Graph::Tally> found;
  for (int kind : kinds) {
    if (found.empty() || found.back().kind != kind) found.push_back({kind, 0});
    ++found.back().count;
  }
  return found;
}

int total_count(const std::vector<Graph::Tally>& side) {
  int total = 0;
  for (const Graph::Tally& tally : side) total += tally.count;
  return total;
}

}  // namespace

Graph::Graph(std::vector<int> kinds, const std::vector<std::pair<int, int>>& ends,
             const std::vector<int>& edge_kinds, bool directed)
    : kind(std::move(kinds)),
      loop(kind.size(), kNoEdge),
      node_tallies(tallies(kind)),
      edge_tallies(tallies(edge_kinds)),
      directed(directed) {
  for (std::size_t k = 0; k < ends.size(); ++k)
    edges.push_back({ends[k].first, ends[k].second, edge_kinds[k]});
  std::vector<Link> halves;
  for (const auto& [from, to, edge] : edges) {
    if (from == to) {
      loop[from] = edge;
      continue;
    }
    halves.push_back({from, to, edge, kNoEdge});
    halves.push_back(directed ? Link{to, from, kNoEdge, edge} : Link{to, from, edge, kNoEdge});
  }
  std::sort(halves.begin(), halves.end(), before);
  for (const Link& half : halves) {
    if (links.empty() || before(links.back(), half)) links.push_back(half);
    links.back().forth = std::max(links.back().forth, half.forth);
    links.back().back = std::max(links.back().back, half.back);
  }
}

int Graph::edge_kind(int from, int to) const {
  if (from == to) return loop[from];
  const Link wanted{from, to, kNoEdge, kNoEdge};
  const auto found = std::lower_bound(links.begin(), links.end(), wanted, before);
  return found == links.end() || before(wanted, *found) ? kNoEdge : found->forth;
}

EditCosts::EditCosts(std::vector<double> removals, std::vector<double> insertions,
                     std::vector<double> substitutions)
    : remove(std::move(removals)),
      insert(std::move(insertions)),
      substitute(std::move(substitutions)) {
  constexpr std::size_t kSample = 256;  // of each list: enough for a quartile
  std::vector<double> sample;
  for (const auto* list : {&remove, &insert, &substitute}) {
    const std::size_t stride = list->size() / kSample + 1;
    std::size_t seen = 0;
    for (std::size_t k = 0; k < list->size(); ++k) {
      Pace::step(k, 5);
      const double cost = (*list)[k];
      if (cost == 0 || cost == kInfinity) continue;
      negative |= cost < 0;
      largest = std::max(largest, std::abs(cost));
      if (seen++ % stride == 0) sample.push_back(std::abs(cost));
    }
  }
  std::sort(sample.begin(), sample.end());
  sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
  ordinary = sample.empty() ? kInfinity : lower_quartile(sample);
}

EditProblem::EditProblem(const Graph& graph1, const Graph& graph2, const EditCosts& nodes,
                         const EditCosts& edges)
    : graph1_(graph1), graph2_(graph2), nodes_(nodes), edges_(edges), constant_(replace_all()) {
  if (constant_.value() < kInfinity) return;
  // No reward can cancel an infinite constant, so forbidden deletions and insertions get a cost.
  // With it, edits cost more than three times the span.
  most_ = span() > 0 ? 2 * span() : 1;
  forbidden_cost_ = 2 * most_;
  constant_ = replace_all();
}

// Allowed edits add up to no more than this, in magnitude.
double EditProblem::span() const {
  return nodes_.largest * (graph1_.size() + graph2_.size()) +
         edges_.largest * static_cast<double>(graph1_.edges.size() + graph2_.edges.size());
}

// Each cost that a matching pays loses a last bit at most, and the constant covers their sizes.
double EditProblem::rounding() const {
  return std::numeric_limits<double>::epsilon() * (std::abs(constant_.value()) + 2 * span());
}

Sum EditProblem::replace_all() const {
  Sum total;
  for (int kind : graph1_.kind) total += finite_cost(nodes_.remove[kind]);
  for (int kind : graph2_.kind) total += finite_cost(nodes_.insert[kind]);
  for (const auto& [from, to, kind] : graph1_.edges) total += finite_cost(edges_.remove[kind]);
  for (const auto& [from, to, kind] : graph2_.edges) total += finite_cost(edges_.insert[kind]);
  return total;
}

// Adds what a substitution costs beyond a deletion and an insertion.
void EditProblem::substitute(const EditCosts& costs, int kind1, int kind2, Sum& total) const {
  total += costs.substitution(kind1, kind2);
  total += -finite_cost(costs.remove[kind1]);
  total += -finite_cost(costs.insert[kind2]);
}

// Matched nodes must be substituted, but the edges between them only where that pays.
void EditProblem::substitute_edge(int kind1, int kind2, Sum& total) const {
  if (kind1 == Graph::kNoEdge || kind2 == Graph::kNoEdge) return;
  Sum change;
  substitute(edges_, kind1, kind2, change);
  if (change.value() < 0) substitute(edges_, kind1, kind2, total);
}

Sum EditProblem::cost(const Labeling& labeling) const {
  Sum total = constant_;
  for (int i = 0; i < graph1_.size(); ++i)
    if (labeling[i] != kUnmatched)
      substitute(nodes_, graph1_.kind[i], graph2_.kind[labeling[i]], total);
  for (const auto& [from, to, kind] : graph1_.edges)
    if (labeling[from] != kUnmatched && labeling[to] != kUnmatched)
      substitute_edge(kind, graph2_.edge_kind(labeling[from], labeling[to]), total);
  return total;
}

Sum EditProblem::counting_bound(Budget& budget) const {
  return constant_ + least_change(nodes_, graph1_.node_tallies, graph2_.node_tallies, budget) +
         least_change(edges_, graph1_.edge_tallies, graph2_.edge_tallies, budget);
}

// There are as many substitutions as the smaller side has items, at most. Each saves no more than
// the poorest does, unless it takes one of the few partners with which its kind saves more.
Sum EditProblem::least_change(const EditCosts& costs, const std::vector<Graph::Tally>& side1,
                              const std::vector<Graph::Tally>& side2, Budget& budget) const {
  const auto change = [&](const Graph::Tally& one, const Graph::Tally& two) {
    budget.spend(10);
    Sum total;
    substitute(costs, one.kind, two.kind, total);
    return total.value() < 0 ? total.rounded_down() : 0;
  };
  if (side1.empty() || side2.empty()) return 0;
  double poorest = -kInfinity;
  for (const Graph::Tally& one : side1)
    for (const Graph::Tally& two : side2) poorest = std::max(poorest, change(one, two));
  Sum total = Sum::product(std::min(total_count(side1), total_count(side2)), poorest);
  for (const Graph::Tally& one : side1) {
    double best = poorest;
    int partners = 0;
    for (const Graph::Tally& two : side2)
      if (const double own = change(one, two); own < poorest) {
        best = std::min(best, own);
        partners += two.count;
      }
    const int count = std::min(one.count, partners);
    total = total + Sum::product(count, best) + Sum::product(-count, poorest);
  }
  return total;
}

Model EditProblem::model(const Options& options, Budget& budget, bool all) const {
  Model model;
  model.nodes = graph1_.size();
  model.labels = graph2_.size();
  model.unmatched.assign(model.nodes, 0);
  add_candidates(model, options,
                 all || !options.forbidden.empty() || options.matches || options.rule, budget);
  add_terms(model, budget);
  return model;
}

double EditProblem::node_cost(int node, int label) const {
  if (nodes_.substitution(graph1_.kind[node], graph2_.kind[label]) == kInfinity) return kInfinity;
  Sum cost;
  substitute(nodes_, graph1_.kind[node], graph2_.kind[label], cost);
  substitute_edge(graph1_.loop[node], graph2_.loop[label], cost);
  return cost.rounded_down();
}

double EditProblem::kind_cost(int kind1, int kind2) const {
  return nodes_.substitution(kind1, kind2) - finite_cost(nodes_.remove[kind1]) -
         finite_cost(nodes_.insert[kind2]);
}

double EditProblem::edge_cost(int kind1, int kind2) const {
  return std::min(0.0, edges_.substitution(kind1, kind2) - finite_cost(edges_.remove[kind1]) -
                           finite_cost(edges_.insert[kind2]));
}

void EditProblem::add_candidates(Model& model, const Options& options, bool all,
                                 Budget& budget) const {
  const Settled settled = all ? Settled{std::vector(model.nodes, Settled::kOpen),
                                        std::vector(model.labels, Settled::kOpen)}
                              : settle_isolated_nodes(*this, options.fixed, budget);
  std::vector<int> open_labels, labels;
  for (int s = 0; s < model.labels; ++s)
    if (settled.node_of[s] == Settled::kOpen) open_labels.push_back(s);
  const auto open = std::count(settled.label_of.begin(), settled.label_of.end(), Settled::kOpen);
  model.label.reserve(open * open_labels.size() + 2 * model.nodes);
  model.cost.reserve(model.label.capacity());
  const auto allow = [&](int label) {
    const auto place = std::lower_bound(labels.begin(), labels.end(), label);
    if (label >= 0 && (place == labels.end() || *place != label)) labels.insert(place, label);
  };
  for (int i = 0; i < model.nodes; ++i) {
    labels.clear();
    if (settled.label_of[i] == Settled::kOpen) labels = open_labels;
    allow(settled.label_of[i]);
    if (options.initial) allow((*options.initial)[i]);
    for (int s : labels)
      if (const double cost = node_cost(i, s); cost < kInfinity) {
        model.label.push_back(s);
        model.cost.push_back(cost);
      }
    budget.spend(15 * static_cast<Work>(1 + labels.size()));
    model.first.push_back(static_cast<int>(model.label.size()));
  }
}

// The links are sorted as a Model's groups and terms must be.
void EditProblem::add_terms(Model& model, Budget& budget) const {
  std::vector<Term<2>>& terms = model.pairs.terms;
  terms.reserve(graph1_.links.size() / 2 * graph2_.links.size());
  std::vector<double> costs(graph2_.links.size());  // of `costed_link` with each of the other's
  const Graph::Link* costed_link = nullptr;
  for (const Graph::Link& link : graph1_.links) {
    if (link.from > link.to) continue;
    if (!costed_link || link.forth != costed_link->forth || link.back != costed_link->back) {
      costed_link = &link;
      for (std::size_t k = 0; k < costs.size(); ++k) {
        Sum cost;
        substitute_edge(link.forth, graph2_.links[k].forth, cost);
        substitute_edge(link.back, graph2_.links[k].back, cost);
        costs[k] = cost.rounded_down();
      }
    }
    budget.spend(10 * static_cast<Work>(costs.size()));
    const std::size_t begin = terms.size();
    for (std::size_t k = 0; k < costs.size(); ++k) {
      if (costs[k] == 0) continue;
      const int s = model.choice(link.from, graph2_.links[k].from);
      const int t = model.choice(link.to, graph2_.links[k].to);
      if (s >= 0 && t >= 0) terms.push_back({{s, t}, costs[k]});
    }
    if (terms.size() > begin)
      model.pairs.groups.push_back({{link.from, link.to}, begin, terms.size()});
  }
}

}  // namespace ugm
