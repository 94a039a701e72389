#include "model/transform.hpp"

#include "model/networks.hpp"
#include "model/subproblem.hpp"

namespace ugm {
namespace {

// `renumbered` holds each candidate's new choice, or -1.
template <int N>
TermSet<N> surviving(const TermSet<N>& set, const Model& model,
                     const std::vector<int>& renumbered) {
  TermSet<N> kept;
  for (Group<N> group : set.groups) {
    const std::size_t begin = kept.terms.size();
    for (std::size_t k = group.begin; k < group.end; ++k) {
      Pace::step(k, 15);
      Term<N> term = set.terms[k];
      bool alive = true;
      for (int d = 0; d < N && alive; ++d) {
        term.choice[d] = renumbered[model.first[group.node[d]] + term.choice[d]];
        alive = term.choice[d] >= 0;
      }
      if (alive) kept.terms.push_back(term);
    }
    group.begin = begin;
    group.end = kept.terms.size();
    if (group.end > begin) kept.groups.push_back(group);
  }
  return kept;
}

}  // namespace

void Selection::insert(const Model& model, int node, int label) {
  if (label == kUnmatched)
    unmatched[node] = true;
  else
    candidate[model.first[node] + model.choice(node, label)] = true;
}

bool Selection::within(const Model& model, const Labeling& labeling) const {
  for (int i = 0; i < model.nodes; ++i) {
    const auto other = [&](int label) { return labeling.empty() || labeling[i] != label; };
    if (unmatched[i] && other(kUnmatched)) return false;
    for (int c = model.first[i]; c < model.first[i + 1]; ++c)
      if (candidate[c] && other(model.label[c])) return false;
  }
  return true;
}

Model restricted(const Model& model, const Selection& keep) {
  Model out;
  out.nodes = model.nodes;
  out.labels = model.labels;
  out.cover_labels = model.cover_labels;
  out.constant = model.constant;
  std::vector<int> renumbered(model.label.size(), -1);
  for (int i = 0; i < model.nodes; ++i) {
    int count = 0;
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) {
      if (!keep.candidate[c]) continue;
      renumbered[c] = count++;
      out.label.push_back(model.label[c]);
      out.cost.push_back(model.cost[c]);
    }
    out.first.push_back(out.first.back() + count);
    out.unmatched.push_back(keep.unmatched[i] ? model.unmatched[i] : kInfinity);
  }
  out.pairs = surviving(model.pairs, model, renumbered);
  out.triples = surviving(model.triples, model, renumbered);
  return out;
}

Selection agreeing(const Model& model, const Subproblem& subproblem) {
  Selection keep(model, true);
  std::vector<int> owner(model.labels, -1);
  const Allowed allowed(subproblem);
  for (const auto& [node, label] : subproblem.taken) {
    if (!allowed(Assignment{node, label}))
      throw Infeasible(text("node ", node, " is fixed to label ", label, ", which is forbidden"));
    if (label == kUnmatched) {
      if (model.unmatched[node] == kInfinity)
        throw Infeasible(text("node ", node, " is fixed to -1 but must be matched"));
    } else {
      if (model.networks ? unary_cost(model, node, label) == kInfinity
                         : model.choice(node, label) < 0)
        throw Infeasible(text("node ", node, " is fixed to label ", label, ", which is forbidden"));
      if (owner[label] >= 0)
        throw Infeasible(
            text("label ", label, " fixed twice, for nodes ", owner[label], " and ", node));
      owner[label] = node;
      keep.unmatched[node] = model.cover_labels;  // there, the label's need for a node forces it
    }
    for (int c = model.first[node]; c < model.first[node + 1]; ++c)
      keep.candidate[c] = model.label[c] == label;
  }
  for (int i = 0; i < model.nodes; ++i)
    for (int c = model.first[i]; c < model.first[i + 1]; ++c)
      if (const int holder = owner[model.label[c]]; holder >= 0 && holder != i)
        keep.candidate[c] = false;
  for (const auto& [node, label] : subproblem.banned) {
    if (label == kUnmatched)
      keep.unmatched[node] = false;
    else if (const int choice = model.choice(node, label); choice >= 0)
      keep.candidate[model.first[node] + choice] = false;
  }
  return keep;
}

Model with_free_nodes(const Model& model) {
  Model out = model.networks ? listed(model, {}) : model;
  out.unmatched.assign(model.nodes, 0);
  out.cover_labels = false;
  out.dense_qap.reset();
  return out;
}

Model shifted(Model model, const std::vector<double>& shift) {
  for (double amount : shift) model.constant += -amount;
  for (int i = 0; i < model.nodes; ++i) {
    double low = model.unmatched[i];
    for (int c = model.first[i]; c < model.first[i + 1]; ++c)
      low = std::min(low, model.cost[c] + shift[model.label[c]]);
    model.constant += low;
    for (int c = model.first[i]; c < model.first[i + 1]; ++c)
      model.cost[c] = (Sum(shift[model.label[c]]) + -low + model.cost[c]).rounded_down();
    if (model.unmatched[i] != kInfinity)
      model.unmatched[i] = (Sum(model.unmatched[i]) + -low).rounded_down();
  }
  return model;
}

Model transposed(const Model& model, Budget& budget) {
  std::vector<int> next(model.labels + 1), node_of(model.label.size()), order(model.label.size());
  for (int label : model.label) ++next[label + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (int i = 0; i < model.nodes; ++i)
    for (int c = model.first[i]; c < model.first[i + 1]; ++c) {
      node_of[c] = i;
      order[next[model.label[c]]++] = c;
    }
  Builder builder(model.labels, model.nodes, static_cast<std::int64_t>(order.size()));
  for (int c : order) builder.add_candidate(model.label[c], node_of[c], model.cost[c]);
  builder.close_candidates(std::nullopt);

  const auto swapped = [&](const auto& group, const auto& term, int d) {
    budget.spend(15);
    const int node = group.node[d];
    return builder.candidate(model.label[model.first[node] + term.choice[d]], node);
  };
  builder.reserve_pairs(model.pairs.terms.size());
  for (const Group<2>& group : model.pairs.groups)
    for (std::size_t k = group.begin; k < group.end; ++k) {
      const Term<2>& term = model.pairs.terms[k];
      builder.add(swapped(group, term, 0), swapped(group, term, 1), term.cost);
    }
  for (const Group<3>& group : model.triples.groups)
    for (std::size_t k = group.begin; k < group.end; ++k) {
      const Term<3>& term = model.triples.terms[k];
      builder.add(swapped(group, term, 0), swapped(group, term, 1), swapped(group, term, 2),
                  term.cost);
    }
  Model out = builder.finish();
  out.constant = model.constant;
  return out;
}

Labeling inverted(const Labeling& labeling, int labels) {
  Labeling out(labels, kUnmatched);
  for (std::size_t i = 0; i < labeling.size(); ++i)
    if (labeling[i] != kUnmatched) out[labeling[i]] = static_cast<int>(i);
  return out;
}

}  // namespace ugm
