#include "model/fingerprint.hpp"

#include <cstring>
#include <set>

#include "model/networks.hpp"

namespace ugm {
namespace {

class Digest {
 public:
  template <class... Numbers>
  void add(Numbers... numbers) {
    (mix(static_cast<double>(numbers) + 0.0), ...);  // the sum drops the sign of a zero
  }

  template <int N>
  void add_terms(const Model& model, const TermSet<N>& set) {
    add(set.terms.size());
    for (const Group<N>& group : set.groups)
      for (std::size_t k = group.begin; k < group.end; ++k) {
        for (int d = 0; d < N; ++d)
          add(0x1p24 * group.node[d] +
              model.label[model.first[group.node[d]] + set.terms[k].choice[d]]);
        add(set.terms[k].cost);
      }
  }

  void add_pairs(const std::vector<std::pair<int, int>>& pairs) {
    const std::set<std::pair<int, int>> distinct(pairs.begin(), pairs.end());
    add(distinct.size());
    for (const auto& [node, label] : distinct) add(node, label);
  }

  std::uint64_t value = 0;

 private:
  void mix(double number) {
    std::uint64_t bits;
    std::memcpy(&bits, &number, sizeof bits);
    value = (value ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15 + 1;
    value ^= value >> 29;
  }
};

}  // namespace

std::uint64_t fingerprint(const Model& model, const Options& options) {
  Digest digest;
  digest.add(model.nodes, model.labels, model.cover_labels, model.implicit);
  for (int i = 0; i < model.nodes; ++i) {
    digest.add(model.unmatched[i]);
    if (model.implicit) continue;
    digest.add(model.count(i));
    for (int c = model.first[i]; c < model.first[i + 1]; ++c)
      digest.add(model.label[c], model.cost[c]);
  }
  digest.add_terms(model, model.pairs);
  digest.add_terms(model, model.triples);
  if (model.networks)
    for (const Network* network : {&model.networks->flow, &model.networks->distance})
      for (int layer = 0; layer < network->layers; ++layer) {
        digest.add(-1);
        network->each_entry(layer, [&](int i, int j, double entry) { digest.add(i, j, entry); });
      }
  if (model.networks && model.networks->score != Score::kProduct)
    digest.add(-2, static_cast<int>(model.networks->score));
  if (model.objective) model.objective->describe([&](double number) { digest.add(number); });
  digest.add_pairs(options.fixed);
  digest.add_pairs(options.forbidden);
  if (options.matches) digest.add(options.matches->first, options.matches->second);
  return digest.value;
}

}  // namespace ugm
