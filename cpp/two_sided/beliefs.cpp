#include "two_sided/beliefs.hpp"

#include <algorithm>

#include "core/rough.hpp"

namespace ugm::two_sided {
namespace {

// These keep every product finite and above 0.
constexpr double kMostLogWorth = 30, kLeastLogFactor = -100, kLargestFactor = 1e100;
constexpr double kLeastRest = 1e-7;  // share of a node's weight that its other assignments keep

double factor_of(double log) { return rough_exp2(std::max(kLeastLogFactor, log)); }

}  // namespace

Beliefs::Beliefs(const Terms& terms, double typical_reward, std::uint64_t seed, Budget& budget)
    : assignments_(terms.assignments),
      random_(seed),
      order_(assignments_.nodes),
      demand_(assignments_.labels),
      label_sum_(assignments_.labels, 1) {
  using namespace tuning;
  std::iota(order_.begin(), order_.end(), 0);
  const double coldness = kWarmBeliefs + (kColdBeliefs - kWarmBeliefs) * random_.uniform();
  reinforcement_ = kReinforcement / coldness;
  const double per_cost = coldness / typical_reward, even = 1.0 / assignments_.nodes;
  links_.reserve(2 * terms.pairs);
  for (int a = 0; a < assignments_.size(); ++a) {
    budget.spend(30 + 20 * terms.partners[a].size());
    for (const auto& [other, cost] : terms.partners[a]) {
      if (cost > 0) continue;
      const float worth =
          rough_exp2(std::min(-per_cost * static_cast<double>(cost), kMostLogWorth)) - 1;
      links_.push_back({assignments_.node[other], assignments_.label[other], other, worth,
                        worth * static_cast<float>(even)});
    }
    first_link_.push_back(static_cast<int>(links_.size()));
    const double field =
        kBeliefNoise * random_.uniform() - per_cost * static_cast<double>(assignments_.cost[a]);
    beliefs_.push_back({field, factor_of(field), even});
  }
  // Every assignment lists its links by ascending partners.
  std::vector<int> next = first_link_;
  for (Link& link : links_) link.back = next[link.back]++;
  share_.resize(links_.size());
}

// The weighted count of the ways to earn rewards with this assignment, at most one for each other
// node and label. Those are matchings too, and get one step of a belief propagation of their own.
// `share_` gets the odds of each link, per unit of its offer.
double Beliefs::rewards_factor(int assignment) {
  Link* links = links_.data();
  const int first = first_link_[assignment], end = first_link_[assignment + 1];
  double factor = 1;
  for (int k = first, next; k < end; k = next) {
    float sum = 1;
    for (next = k; next < end && links[next].node == links[k].node; ++next)
      sum += links[next].offer * links[next].label_free;
    factor = std::min(kLargestFactor, factor * sum);
    for (int e = k; e < next; ++e) {
      const Link& link = links[e];
      const float node_free = 1 / std::max(1.f, sum - link.offer * link.label_free);
      label_sum_[link.label] += link.offer * node_free;
      share_[e] = node_free;
      factor /= 1 + link.offer * link.label_free * node_free;
    }
  }
  for (int e = first; e < end; ++e) {
    Link& link = links[e];
    link.label_free = 1 / std::max(1.f, label_sum_[link.label] - link.offer * share_[e]);
    share_[e] *= link.label_free;
  }
  for (int e = first; e < end; ++e)
    factor = std::min(kLargestFactor, factor * std::exchange(label_sum_[links[e].label], 1));
  return std::max(1.0, factor);
}

// Each partner hears the assignment's chance without their link. At odds of 0 that is final.
void Beliefs::send(int assignment, float odds) {
  const float step = odds > 0 ? tuning::kBeliefStep : 1;
  for (int e = first_link_[assignment]; e < first_link_[assignment + 1]; ++e) {
    const Link& link = links_[e];
    const float without = odds * share_[e];
    float& offer = links_[link.back].offer;
    offer += step * (link.worth * without / (1 + without + link.offer * share_[e]) - offer);
  }
}

Work Beliefs::visit(int node, double reinforcement) {
  const int first = assignments_.first[node], end = assignments_.first[node + 1];
  const auto claim = [&](int a) {
    return beliefs_[a].weight / (1 + demand_[assignments_.label[a]]);
  };
  Work work = 4 * (end - first);
  double sum = 0;
  for (int a = first; a < end; ++a) {
    Belief& belief = beliefs_[a];
    if (belief.weight == 0) continue;
    work += 30 + 20 * (first_link_[a + 1] - first_link_[a]);
    double& demand = demand_[assignments_.label[a]];
    demand = std::max(0.0, demand - belief.demand());
    belief.weight = rewards_factor(a) * factor_of(belief.field + reinforcement * belief.chance);
    sum += claim(a);
  }
  for (int a = first; a < end; ++a) {
    Belief& belief = beliefs_[a];
    if (belief.weight == 0) continue;
    const double own = claim(a);
    // The first term only keeps a node that others have crowded out from dividing by 0.
    belief.node_free = 1 / (1 / kLargestFactor + std::max(sum - own, kLeastRest * sum));
    belief.chance = rough_log2(static_cast<float>(own / sum));
    if (sweeps_ >= tuning::kSweepsWithAll && belief.chance < tuning::kHopeless) belief.weight = 0;
    demand_[assignments_.label[a]] += belief.demand();
    send(a, belief.weight > 0 ? static_cast<float>(own * belief.node_free) : 0);
  }
  return work;
}

void Beliefs::sweep(Budget& budget) {
  std::fill(demand_.begin(), demand_.end(), 0);
  for (int a = 0; a < assignments_.size(); ++a)
    demand_[assignments_.label[a]] += beliefs_[a].demand();
  budget.spend(2 * assignments_.size());
  random_.shuffle(order_);
  const double reinforcement = reinforcement_ * ++sweeps_ / tuning::kBeliefSweeps;
  for (int node : order_) budget.spend(visit(node, reinforcement));
}

std::vector<int> Beliefs::likeliest(Budget& budget) const {
  std::vector<int> ranked, chosen;
  for (int a = 0; a < assignments_.size(); ++a)
    if (beliefs_[a].chance > tuning::kUnlikely) ranked.push_back(a);
  budget.spend(assignments_.size() + 50 * static_cast<Work>(ranked.size()));
  std::stable_sort(ranked.begin(), ranked.end(),
                   [&](int a, int b) { return beliefs_[a].chance > beliefs_[b].chance; });
  std::vector<char> has_label(assignments_.nodes), has_node(assignments_.labels);
  for (int a : ranked)
    if (!has_label[assignments_.node[a]] && !std::exchange(has_node[assignments_.label[a]], true))
      has_label[assignments_.node[a]] = true, chosen.push_back(a);
  return chosen;
}

}  // namespace ugm::two_sided
