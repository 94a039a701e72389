#include "alignment/pieces.hpp"

#include "core/rough.hpp"
#include "model/transform.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

// Collects free labels. Their holders are the piece's nodes.
class Collector {
 public:
  Collector(const Graphs& graphs, const Labeling& labeling, std::size_t size, Random& random,
            Budget& budget)
      : graphs_(graphs),
        label_(labeling),
        holder_(inverted(labeling, graphs.labels)),
        vacant_(graphs.labels),
        size_(size),
        random_(random),
        budget_(budget) {
    for (int s : graphs.free_labels) vacant_[s] = true;
  }

  bool full() const { return piece.labels.size() >= size_; }

  void add(int s) {
    if (full() || !std::exchange(vacant_[s], false)) return;
    piece.labels.push_back(s);
    if (holder_[s] != kUnmatched) piece.nodes.push_back(holder_[s]);
  }

  // Adds a label and, breadth first along the links of both networks, up to `count` more.
  void add_around(int s, std::size_t count) {
    std::size_t next = piece.labels.size();
    const std::size_t end = next + 1 + count;
    add(s);
    for (; next < piece.labels.size() && piece.labels.size() < end && !full(); ++next) {
      near_.clear();
      each_neighbour(piece.labels[next], [&](int t) { near_.push_back(t); });
      random_.shuffle(near_);
      for (int t : near_)
        if (piece.labels.size() < end) add(t);
    }
  }

  // Whether the label and its holder each have a link that the other lacks, or it has no holder.
  bool loses(int s) {
    if (holder_[s] == kUnmatched) return true;
    near_.clear();
    each_neighbour(s, [&](int t) { near_.push_back(t); });
    std::sort(near_.begin(), near_.end());
    int own = 0, other = 0;
    for (const Channel& channel : graphs_.channels)
      own += channel.flow.degree(holder_[s]), other += channel.distance.degree(s);
    budget_.spend(20 * (own + other));
    return std::unique(near_.begin(), near_.end()) - near_.begin() > std::max(own, other);
  }

  Piece piece;

 private:
  template <class Visit>
  void each_neighbour(int s, Visit visit) {
    for (const Channel& channel : graphs_.channels) {
      budget_.spend(20 + 10 * channel.distance.degree(s));
      channel.distance.each(s, [&](int t, double) { visit(t); });
      if (holder_[s] != kUnmatched)
        channel.flow.each(holder_[s], [&](int j, double) { visit(label_[j]); });
    }
  }

  const Graphs& graphs_;
  const Labeling& label_;
  Labeling holder_;
  std::vector<char> vacant_;
  std::size_t size_;
  Random& random_;
  Budget& budget_;
  std::vector<int> near_;
};

}  // namespace

Piece choose_piece(const Graphs& graphs, const Labeling& labeling, Random& random, Budget& budget) {
  std::vector<int> order = graphs.free_labels;
  random.shuffle(order);
  budget.spend(10 * Work{graphs.labels});
  const double most =
      std::min(kLargestPiece, kLargestPieceShare * static_cast<double>(order.size()));
  const auto size =
      static_cast<std::size_t>(2 + most * rough_exp2(-kPieceHalvings * random.uniform()));
  Collector collector(graphs, labeling, size, random, budget);
  if (!graphs.channels[0].flow.dense() && !graphs.channels[0].distance.dense()) {
    const auto around = static_cast<std::size_t>(rough_exp2(kPatchDoublings * random.uniform()));
    for (std::size_t k = 0; k < order.size() && !collector.full(); ++k)
      if (collector.loses(order[k])) collector.add_around(order[k], around);
  }
  for (int s : order) collector.add(s);
  return std::move(collector.piece);
}

}  // namespace ugm::align
