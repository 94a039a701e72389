#include "symmetry/sides.hpp"

#include <cassert>

#include "symmetry/catalogue.hpp"
#include "symmetry/movable.hpp"

namespace ugm {
namespace {

constexpr int kOwn = -1;  // the row of a vertex's own costs

// `each(add)` calls add(vertex, entry) for all that a vertex knows. An entry's row is kOwn, or the
// head of the arc that it describes.
template <class Each>
Digraph digraph_of(const std::vector<char>& movable, Each each, Budget& budget) {
  const int size = static_cast<int>(movable.size());
  const Lists<Entry> known(size, [&](auto keep) {
    each([&](int vertex, Entry entry) {
      if (movable[vertex] || (entry.row != kOwn && movable[entry.row])) keep(vertex, entry);
    });
  });
  Digraph graph;
  graph.colour.resize(size);
  graph.first.reserve(size + 1);
  Catalogue colours;
  std::vector<Entry> sorted, row;
  for (int vertex = 0; vertex < size; ++vertex) {
    sorted.assign(known[vertex].begin(), known[vertex].end());
    if (!std::is_sorted(sorted.begin(), sorted.end())) std::sort(sorted.begin(), sorted.end());
    graph.colour[vertex] = -1 - vertex;  // unless it is movable
    for (auto next = sorted.begin(); next != sorted.end();) {
      const int head = next->row;
      for (row.clear(); next != sorted.end() && next->row == head; ++next)
        row.push_back({0, next->column, next->cost});
      if (head == kOwn)
        graph.colour[vertex] = colours.number(row);
      else
        graph.arcs.push_back({head, colours.number(row)});
    }
    graph.first.push_back(graph.arcs.size());
    budget.spend(Work{20} * sorted.size());
  }
  return graph;
}

// The pair tables by label. Two graphs' edges give the same few again and again.
struct Tables {
  Catalogue distinct;
  std::vector<int> of_group;

  Tables(const Model& model, Budget& budget) {
    of_group.reserve(model.pairs.groups.size());
    std::vector<Entry> table;
    for (const Group<2>& group : model.pairs.groups) {
      const int* rows = &model.label[model.first[group.node[0]]];
      const int* columns = &model.label[model.first[group.node[1]]];
      const Term<2>* term = &model.pairs.terms[group.begin];
      table.resize(group.end - group.begin);
      for (Entry& entry : table) {
        entry = {rows[term->choice[0]], columns[term->choice[1]], bits_of(term->cost)};
        ++term;
      }
      of_group.push_back(distinct.number(table));
      budget.spend(Work{4} * table.size());
    }
  }

  int add_transpose(int number, Budget& budget) {
    std::vector<Entry> table(distinct[number].begin(), distinct[number].end());
    for (Entry& entry : table) std::swap(entry.row, entry.column);
    std::sort(table.begin(), table.end());
    budget.spend(Work{30} * table.size());
    return distinct.number(table);
  }
};

template <class Add>
void describe_matrix(const std::vector<double>& matrix, int size, Add add, Budget& budget) {
  constexpr int kDiagonal = -2;  // a column that is no label, no node and not kUnmatched
  const std::size_t n = size;
  for (int u = 0; u < size; ++u) {
    for (int v = 0; v < size; ++v) {
      const std::uint64_t out = bits_of(matrix[u * n + v]), in = bits_of(matrix[v * n + u]);
      if (u != v && out) add(u, {v, 0, out});
      if (u != v && in) add(u, {v, 1, in});
    }
    add(u, {kOwn, kDiagonal, bits_of(matrix[u * n + u])});
    budget.spend(Work{4} * size);
  }
}

// An arc is coloured by the table between its ends.
Digraph node_digraph(const Model& model, const std::vector<char>& movable, Tables& tables,
                     Budget& budget) {
  std::vector<int> transpose(tables.distinct.size(), -1);
  const auto each = [&](auto add) {
    for (int i = 0; i < model.nodes; ++i) {
      add(i, {kOwn, kUnmatched, bits_of(model.unmatched[i])});
      for (int c = model.first[i]; c < model.first[i + 1]; ++c)
        add(i, {kOwn, model.label[c], bits_of(model.cost[c])});
      budget.spend(model.count(i));
    }
    for (std::size_t g = 0; g < model.pairs.groups.size(); ++g) {
      const auto [i, j] = model.pairs.groups[g].node;
      if (!movable[i] && !movable[j]) continue;
      const int table = tables.of_group[g];
      if (transpose[table] < 0) transpose[table] = tables.add_transpose(table, budget);
      add(i, {j, table, 0});
      add(j, {i, transpose[table], 0});
      budget.spend(10);
    }
    if (model.dense_qap) describe_matrix(model.dense_qap->flow, model.nodes, add, budget);
  };
  return digraph_of(movable, each, budget);
}

// An arc is coloured by what its ends cost together in each of the tables.
Digraph label_digraph(const Model& model, const std::vector<char>& movable, const Tables& tables,
                      Budget& budget) {
  const auto each = [&](auto add) {
    for (int i = 0; i < model.nodes; ++i) {
      for (int c = model.first[i]; c < model.first[i + 1]; ++c)
        add(model.label[c], {kOwn, i, bits_of(model.cost[c])});
      budget.spend(model.count(i));
    }
    for (int table = 0; table < tables.distinct.size(); ++table) {
      for (const Entry& entry : tables.distinct[table]) {
        assert(entry.row != entry.column);
        add(entry.row, {entry.column, 2 * table, entry.cost});
        add(entry.column, {entry.row, 2 * table + 1, entry.cost});
      }
      budget.spend(Work{4} * tables.distinct[table].size());
    }
    if (model.dense_qap) describe_matrix(model.dense_qap->distance, model.labels, add, budget);
  };
  return digraph_of(movable, each, budget);
}

}  // namespace

Sides sides_of(const Model& model, Budget& budget) {
  const Movable movable = movable_in(model, budget);
  Sides sides;
  if (movable.nodes.empty() && movable.labels.empty()) return sides;
  Tables tables(model, budget);
  // The labels go first, since they have no use for the transposes that the nodes add.
  if (!movable.labels.empty()) sides.labels = label_digraph(model, movable.labels, tables, budget);
  if (!movable.nodes.empty()) sides.nodes = node_digraph(model, movable.nodes, tables, budget);
  return sides;
}

}  // namespace ugm
