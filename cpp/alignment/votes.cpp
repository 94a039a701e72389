#include "alignment/votes.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

constexpr int kJobWorkPerLabel = 16;
constexpr Work kWorkPerRound = 100'000'000;  // of jobs that are counted at once

struct Witnesses {
  std::vector<int> nodes;
  Work heard;  // by one node, at most
};

struct Vote {
  Labeling labeling;
  std::vector<int> surest;  // the nodes that won their labels, the strongest claim first
};

struct Claim {
  double strength = 0;
  int node = 0, label = kUnmatched;
};

// A node's links to the witnesses are its profile, and a label's are those to their labels. A claim
// is as strong as the two profiles correlate, which unlike their product does not favour hubs.
class Ballot {
 public:
  struct Scratch {
    struct Voter {
      double worth, flow;
      int channel, node;
    };
    std::vector<double> votes;  // per label; zero between claims
    std::vector<double> cast;   // per channel
    std::vector<Voter> voters;
  };

  Ballot(const Graphs& graphs, const Labeling& labeling, const Witnesses& witnesses, Budget& budget)
      : graphs_(graphs),
        labeling_(labeling),
        heard_(witnesses.heard),
        witness_(graphs.nodes),
        free_(graphs.labels),
        squares_(graphs.labels),
        shares_(graphs.channels.size(), std::vector<double>(graphs.labels)),
        casts_(graphs.channels.size(), std::vector<double>(graphs.nodes)),
        voters_(graphs.nodes),
        votes_(graphs.nodes) {
    for (int j : witnesses.nodes) witness_[j] = true;
    for (int s : graphs.free_labels) free_[s] = true;
    for (std::size_t c = 0; c < graphs.channels.size(); ++c) {
      const Channel &channel = graphs.channels[c], &mirror = graphs.channels[channel.mirror];
      const double per_size = 1 / channel.distance_size;
      double total = 0;
      for (int j : witnesses.nodes) {
        const int degree = mirror.distance.degree(labeling[j]);
        budget.spend(20 + 3 * (degree + mirror.flow.degree(j)));
        mirror.distance.each(labeling[j], [&](int s, double entry) {
          shares_[c][s] += entry, casts_[c][j] += entry, total += std::abs(entry);
          squares_[s] += entry * per_size * entry * per_size;
        });
        mirror.flow.each(j, [&](int i, double) { ++voters_[i], votes_[i] += degree; });
      }
      for (double& share : shares_[c]) share = total > 0 ? share / total : 0;
    }
  }

  Work work(int i) const {
    const Work votes = voters_[i] > heard_ ? votes_[i] * heard_ / voters_[i] / 2 : votes_[i];
    return 100 + 25 * voters_[i] + 2 * votes +
           std::min<Work>(votes, graphs_.labels) * (graphs_.has_linear ? 12 : 4);
  }

  void claim(int i, Scratch& scratch, Claim* best) const {
    choose_voters(i, scratch.voters);
    if (scratch.voters.empty()) return;
    double* votes = scratch.votes.data();
    scratch.cast.assign(graphs_.channels.size(), 0);
    double squares = kProfilePrior;
    Work cast = 0;
    for (const auto& voter : scratch.voters) {
      const double flow = voter.flow, relative = flow / graphs_.channels[voter.channel].flow_size;
      squares += relative * relative;
      scratch.cast[voter.channel] += flow * casts_[voter.channel][voter.node];
      cast += towards(voter.channel).degree(labeling_[voter.node]);
      towards(voter.channel).each(labeling_[voter.node], [&](int s, double entry) {
        votes[s] += flow * entry;
      });
    }
    const double now = graphs_.linear(i, labeling_[i]),
                 scale = 1 / (graphs_.unit * std::sqrt(squares));
    const double heard =
        static_cast<double>(scratch.voters.size()) / static_cast<double>(voters_[i]);
    const auto count = [&](int s) {
      if (votes[s] == 0) return;
      double lead = std::exchange(votes[s], 0) + graphs_.linear(i, s) - now;
      const double least = best[kShortlist - 1].strength,
                   length = kProfilePrior + heard * squares_[s];
      for (std::size_t c = 0; c < shares_.size(); ++c) lead -= scratch.cast[c] * shares_[c][s];
      lead *= scale;
      if (!(lead * std::abs(lead) > least * least * length) || !free_[s]) return;
      Claim claim{std::min(lead / std::sqrt(length), 1e100), i, s};
      for (int k = 0; k < kShortlist; ++k)
        if (claim.strength > best[k].strength) std::swap(claim, best[k]);
    };
    if (cast > graphs_.labels) {
      for (int s = 0; s < graphs_.labels; ++s) count(s);
    } else {
      for (const auto& voter : scratch.voters)
        towards(voter.channel).each(labeling_[voter.node], [&](int s, double) { count(s); });
    }
  }

 private:
  const Sparse<double>& towards(int channel) const {
    return graphs_.channels[graphs_.channels[channel].mirror].distance;
  }

  // A heavy link to a witness whose label has few neighbours tells most, and costs least.
  void choose_voters(int i, std::vector<Scratch::Voter>& voters) const {
    voters.clear();
    for (int c = 0; c < static_cast<int>(graphs_.channels.size()); ++c)
      graphs_.channels[c].flow.each(i, [&](int j, double flow) {
        if (witness_[j])
          voters.push_back(
              {flow * flow / (kFewNeighbours + towards(c).degree(labeling_[j])), flow, c, j});
      });
    if (static_cast<Work>(voters.size()) <= heard_) return;
    const auto before = [](const Scratch::Voter& a, const Scratch::Voter& b) {
      return std::tie(b.worth, a.channel, a.node) < std::tie(a.worth, b.channel, b.node);
    };
    std::nth_element(voters.begin(), voters.begin() + heard_, voters.end(), before);
    voters.resize(heard_);
    std::sort(voters.begin(), voters.end(), before);  // so that all platforms add alike
  }

  const Graphs& graphs_;
  const Labeling& labeling_;
  Work heard_;
  std::vector<char> witness_, free_;
  std::vector<double> squares_;  // of each label's profile
  // Per channel: each label's share of all votes, and the votes that each witness casts.
  std::vector<std::vector<double>> shares_, casts_;
  std::vector<Work> voters_, votes_;  // per node, if it heard all
};

std::vector<Claim> all_claims(const Graphs& graphs, const Ballot& ballot, Team team) {
  const std::vector<int>& nodes = graphs.free_nodes;
  std::vector<Claim> claims(nodes.size() * kShortlist);
  // Each job clears a number per label, which must be little beside its votes.
  const Work job_work = std::max<Work>(kThreadWork, kJobWorkPerLabel * Work{graphs.labels});
  for (std::size_t next = 0; next < nodes.size();) {
    std::vector<std::size_t> starts{next};
    Work work = 0;
    while (next < nodes.size() && work < kWorkPerRound) {
      for (const Work end = work + job_work; next < nodes.size() && work < end; ++next)
        work += ballot.work(nodes[next]);
      starts.push_back(next);
    }
    team.run(static_cast<int>(starts.size()) - 1, work, [&](int job) {
      Ballot::Scratch scratch{std::vector<double>(graphs.labels), {}, {}};
      for (std::size_t k = starts[job]; k < starts[job + 1]; ++k)
        ballot.claim(nodes[k], scratch, &claims[k * kShortlist]);
    });
  }
  return claims;
}

// A node that wins no label keeps its own if it can.
Vote vote(const Graphs& graphs, const Labeling& labeling, const Witnesses& witnesses, Team team) {
  std::vector<Claim> claims =
      all_claims(graphs, Ballot(graphs, labeling, witnesses, team.budget), team);
  team.budget.spend(100 * static_cast<Work>(claims.size()));
  std::stable_sort(claims.begin(), claims.end(),
                   [](const Claim& a, const Claim& b) { return a.strength > b.strength; });
  Vote result{graphs.seeds, {}};
  std::vector<char> taken(graphs.labels);
  const auto place = [&](int i, int s) {
    if (result.labeling[i] != kUnmatched || s == kUnmatched || taken[s]) return false;
    return (taken[result.labeling[i] = s] = true) != 0;
  };
  for (const Claim& claim : claims)
    if (place(claim.node, claim.label)) result.surest.push_back(claim.node);
  for (int i : graphs.free_nodes) place(i, labeling[i]);
  auto vacant = graphs.free_labels.begin();
  for (int i : graphs.free_nodes)
    while (result.labeling[i] == kUnmatched) place(i, *vacant++);
  return result;
}

}  // namespace

// The surest nodes of one vote are the witnesses of the next.
Labeling repaired(const Graphs& graphs, Labeling labeling, std::vector<int> first, Team team,
                  const std::function<bool(const Labeling&)>& report) {
  std::vector<int> seeds;
  for (int i = 0; i < graphs.nodes; ++i)
    if (graphs.seeds[i] != kUnmatched) seeds.push_back(i);
  Witnesses witnesses{std::move(first), kFirstHeard};
  Labeling best = labeling;
  for (double record = graphs.value(best);;) {
    witnesses.nodes.insert(witnesses.nodes.end(), seeds.begin(), seeds.end());
    Vote now = vote(graphs, labeling, witnesses, team);
    double moved = 0;
    for (int i : graphs.free_nodes) moved += now.labeling[i] != labeling[i];
    labeling = std::move(now.labeling);
    team.budget.spend(3 * (graphs.flows + graphs.distances));
    const double value = graphs.value(labeling), gain = value - record;
    if (gain > 0) best = labeling, record = value;
    if (gain > 0 && !report(best)) return best;

    const std::size_t count = witnesses.nodes.size();
    if (2 * count >= now.surest.size() + seeds.size() &&
        !(gain > kLeastVoteGain * std::abs(value))) {
      if (moved <= kLeastVoteGain * graphs.nodes || witnesses.heard * graphs.nodes > graphs.flows)
        return best;
      witnesses.heard *= kMoreHeard;
    }
    witnesses.nodes = std::move(now.surest);
    witnesses.nodes.resize(std::min(witnesses.nodes.size(), kMoreWitnesses * count));
  }
}

}  // namespace ugm::align
