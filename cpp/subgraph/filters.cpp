#include "subgraph/filters.hpp"

#include <map>
#include <set>

namespace ugm::subgraph {
namespace {

using Layers = std::vector<BitMatrix>;

Layers path_layers(const Adjacency& graph, const std::vector<int>& rank, int most, Budget& budget) {
  const int size = graph.size(), words = words_for(size);
  Layers layers;
  for (int k = 0; k <= most; ++k) {
    layers.emplace_back(size, size);
    budget.spend(4 * Work{size} * words);
  }
  for (const Link& link : graph->links) insert(layers[0][rank[link.from]], rank[link.to]);
  for (int v = 0; most > 0 && v < size; ++v) {
    Word* rows[Filters::kMostPaths + 1];
    for (int k = 1; k <= most; ++k) rows[k] = layers[k][rank[v]];
    const auto add = [&](int word, Word reached) {
      for (int k = most; k > 1; --k) rows[k][word] |= rows[k - 1][word] & reached;
      rows[1][word] |= reached;
    };
    for (const Link& link : graph[v]) {
      if (graph.degree(link.to) < words)
        for (const Link& on : graph[link.to]) add(rank[on.to] >> 6, bit(rank[on.to]));
      else
        for (int word = 0; word < words; ++word) add(word, layers[0][rank[link.to]][word]);
      budget.spend(5 + 2 * most * std::min(words, graph.degree(link.to)));
    }
    for (int k = 1; k <= most; ++k) erase(rows[k], rank[v]);
  }
  return layers;
}

// For each node, the degrees of its neighbours in one layer, falling. Equal lists are kept once.
struct Sequences {
  Sequences(const BitMatrix& layer, int size, Budget& budget) : of(size) {
    std::vector<int> degree(size), own;
    for (int v = 0; v < size; ++v) degree[v] = count_bits(layer[v], layer.words());
    std::map<std::vector<int>, int> numbers;
    for (int v = 0; v < size; ++v) {
      own.clear();
      each_bit(layer[v], layer.words(), [&](int u) { own.push_back(degree[u]); });
      std::sort(own.begin(), own.end(), std::greater());
      of[v] = numbers.try_emplace(own, static_cast<int>(distinct.size())).first->second;
      if (numbers.size() > distinct.size()) distinct.push_back(own);
      budget.spend(100 + 2 * layer.words() + 25 * degree[v]);
    }
  }

  std::vector<int> of;
  std::vector<std::vector<int>> distinct;
};

bool fits_under(const std::vector<int>& low, const std::vector<int>& high) {
  return low.size() <= high.size() &&
         std::equal(low.begin(), low.end(), high.begin(), std::less_equal());
}

// Keeps in each node's domain the labels for which fits(the node's group, the label) holds.
template <class Fits>
void keep_by_group(BitMatrix& domains, const std::vector<int>& group, int groups, Budget& budget,
                   Fits fits) {
  const int size = static_cast<int>(group.size()), words = domains.words();
  const Lists<int> members(groups, [&](auto add) {
    for (int v = 0; v < size; ++v) add(group[v], v);
  });
  std::vector<Word> kept;
  for (int g = 0; g < groups; ++g) {
    kept.assign(words, 0);
    for (int v : members[g])
      for (int k = 0; k < words; ++k) kept[k] |= domains[v][k];
    budget.spend(2 * words * members[g].size() + 12 * count_bits(kept.data(), words));
    each_bit(kept.data(), words, [&](int w) {
      if (!fits(*members[g].begin(), w)) erase(kept.data(), w);
    });
    for (int v : members[g])
      for (int k = 0; k < words; ++k) domains[v][k] &= kept[k];
  }
}

bool all_links_fit(const Pair& pair) {
  constexpr std::size_t kMostSorts = 16;
  std::set<std::pair<int, int>> sorts[2];
  for (int side : {0, 1})
    for (const Link& link : pair.side(side)->links) {
      sorts[side].insert({link.forth, link.back});
      if (sorts[side].size() > kMostSorts) return false;
    }
  for (const auto& [forth1, back1] : sorts[0])
    for (const auto& [forth2, back2] : sorts[1])
      if (!pair.edge_fits(forth1, forth2) || !pair.edge_fits(back1, back2)) return false;
  return true;
}

// Each link of the node needs a link of the label that it fits.
bool links_have_places(const Pair& pair, int v, int w) {
  return std::all_of(pair.one[v].begin(), pair.one[v].end(), [&](const Link& link) {
    return std::any_of(pair.two[w].begin(), pair.two[w].end(), [&](const Link& other) {
      return pair.link_fits(link, other) && pair.node_fits(link.to, other.to);
    });
  });
}

}  // namespace

Filters::Filters(const Pair& pair, Budget& budget)
    : target(pair.two), domains(pair.one.size(), pair.two.size()), plain(all_links_fit(pair)) {
  const int n = pair.one.size(), m = pair.two.size();
  std::vector<int> same(n);
  std::iota(same.begin(), same.end(), 0);
  const Layers own = path_layers(pair.one, same, kMostPaths, budget);
  int most = 0;
  std::vector<Word> reached(own[0].words());
  near = Lists<Near>(n, [&](auto add) {
    for (int v = 0; v < n; ++v) {
      const auto list = [&](int u, const Link* link) {
        int paths = 0;
        while (paths < kMostPaths && has(own[paths + 1][v], u)) ++paths;
        most = std::max(most, paths);
        add(v, Near{u, paths, link});
        budget.spend(10);
      };
      for (const Link& link : pair.one[v]) list(link.to, &link);
      for (int k = 0; k < own[0].words(); ++k) reached[k] = own[1][v][k] & ~own[0][v][k];
      each_bit(reached.data(), own[0].words(), [&](int u) { list(u, nullptr); });
    }
  });
  layers = path_layers(pair.two, target.rank, most, budget);

  std::map<std::pair<int, int>, int> sorts;
  std::vector<int> sort(n);
  for (int v = 0; v < n; ++v) {
    fill(domains[v], m);
    const int count = static_cast<int>(sorts.size());
    sort[v] = sorts.try_emplace({pair.one->kind[v], pair.one->loop[v]}, count).first->second;
  }
  keep_by_group(domains, sort, static_cast<int>(sorts.size()), budget,
                [&](int v, int w) { return pair.node_fits(v, target.node[w]); });
  for (int k = 0; k <= most; ++k) {
    const Sequences low(own[k], n, budget), high(layers[k], m, budget);
    keep_by_group(domains, low.of, static_cast<int>(low.distinct.size()), budget,
                  [&](int v, int w) {
                    return fits_under(low.distinct[low.of[v]], high.distinct[high.of[w]]);
                  });
  }
  if (!plain || sorts.size() > 1)
    keep_by_group(domains, same, n, budget, [&](int v, int w) {
      budget.spend(10 * pair.one.degree(v));
      return links_have_places(pair, v, target.node[w]);
    });
}

double filters_work(const Pair& pair) {
  double work = 2.0 * pair.one.size() * pair.two.size();
  for (int side : {0, 1}) {
    const Adjacency& graph = pair.side(side);
    for (int v = 0; v < graph.size(); ++v) {
      const double degree = graph.degree(v);
      work += 500 + graph.size() / 4.0 + 30 * std::min<double>(degree * degree, graph.size());
    }
  }
  return work;
}

double filters_bytes(const Pair& pair) {
  double bytes = 0;
  for (int side : {0, 1}) {
    const Adjacency& graph = pair.side(side);
    const double size = graph.size();
    double near = 0;
    for (int v = 0; v < graph.size(); ++v) near += 1.0 * graph.degree(v) * graph.degree(v);
    bytes += (Filters::kMostPaths + 1) * size * size / 8 + 8 * std::min(near, size * size);
  }
  return bytes;
}

bool has_room(const Pair& pair) {
  if (pair.one.size() > pair.two.size() || pair.one->links.size() > pair.two->links.size())
    return false;
  std::vector<int> spare(pair.two.size() + 1);  // by degree
  for (int w = 0; w < pair.two.size(); ++w) ++spare[pair.two.degree(w)];
  for (int v = 0; v < pair.one.size(); ++v) --spare[pair.one.degree(v)];
  for (int degree = pair.two.size(); degree > 0; --degree) {
    if (spare[degree] < 0) return false;
    spare[degree - 1] += spare[degree];
  }
  return true;
}

}  // namespace ugm::subgraph
