#include "subgraph/growth.hpp"

#include "subgraph/bridges.hpp"
#include "subgraph/pieces.hpp"

namespace ugm::subgraph {
namespace {

class Growth final : public Space {
 public:
  Growth(const Instance& instance, std::shared_ptr<const EdgeTables> tables)
      : instance_(instance),
        pair_(instance.pair()),
        tables_(std::move(tables)),
        connected_(instance.question().connected),
        allowed_(tables_->allowed),
        choices_(pair_.one.size()),
        pieces_{{pair_.one, tables_->side[0]}, {pair_.two, tables_->side[1]}},
        spare_(2 * tables_->sorts),
        lost_at_(pair_.one.size()) {
    for (int v = 0; v < pair_.one.size(); ++v)
      choices_[v] = count_bits(allowed_[v], allowed_.words());
  }

  void reset() override {
    trail_.undo_to(0);
    levels_.assign(1, {});
    matched_.clear();
    label_of_.assign(pair_.one.size(), kUnmatched);
    used_.assign(pair_.two.size(), false);
    given_ = 0;
  }

  bool allows(Assignment a) override {
    ++given_;
    return pair_.nodes(pair_.one->kind[a.node], pair_.two->kind[a.label]) &&
           has(allowed_[a.node], a.label) == has(tables_->allowed[a.node], a.label);
  }

  void take(Assignment a) override {
    Level level{trail_.mark(), levels_.back().kept, levels_.back().rings_closed};
    level.kept += pair_.shared(pair_.one->loop[a.node], pair_.two->loop[a.label]);
    for (const Link& link : pair_.one[a.node]) {
      const int shared = shared_edges(link, a.label);
      level.kept += shared;
      level.rings_closed &= shared == 0 || !instance_.on_ring(link);
    }
    levels_.push_back(level);
    matched_.push_back(a.node);
    used_[label_of_[a.node] = a.label] = true;
    work += 20 + 10 * pair_.one.degree(a.node);
  }

  void undo() override {
    used_[std::exchange(label_of_[matched_.back()], kUnmatched)] = false;
    matched_.pop_back();
    trail_.undo_to(levels_.back().mark);
    levels_.pop_back();
  }

  bool ban(Assignment a) override {
    if (!trail_.erase(allowed_[a.node], a.label)) return false;
    trail_.set(choices_[a.node], choices_[a.node] - 1);
    return true;
  }

  Step next(int best) override {
    Level& level = levels_.back();
    if (level.start >= 0)
      if (const int w = label_for(level.start); w >= 0) return {level.bound, {level.start, w}};
    for (Pieces& pieces : pieces_) pieces.clear();
    offers_.clear();
    ends_.clear();
    int bound = level.kept;
    for (std::size_t k = 0; k < matched_.size(); ++k) {
      const int more = look_around(matched_[k]);
      if (more == 0 && !connected_ && k >= given_) ends_.push_back(matched_[k]);
      bound += more;
    }
    bound += connected_ && !matched_.empty() ? edges_beyond_offers() : edges_anywhere();
    work += 100 + 20 * static_cast<Work>(pieces_[0].nodes().size() + pieces_[1].nodes().size());
    if (bound <= best) return kDeadEnd;
    const Offer* offer = best_offer();
    if (!(offer && offer->on_ring)) {  // so no ring can be closed any more
      const int lost = edges_of_open_rings();
      if ((lost > 0 && connected_) || (bound -= lost) <= best || has_idle_node()) return kDeadEnd;
    }
    if (offer) return {bound, offer->assignment};
    if (connected_ && !matched_.empty()) return {bound};
    const auto [piece, most] = most_promising_piece();
    level.bound = connected_ ? most : bound;
    if (most == 0 || level.bound <= best) return {level.bound};
    level.start = middle_of(piece);
    return next(best);
  }

 private:
  struct Level {
    std::size_t mark = 0;
    int kept = 0;  // edges, with those of open rings
    bool rings_closed = true;
    int start = -1, bound = 0;  // a node that begins a new part, while its labels are tried
  };
  // An assignment that would keep an edge to a matched node.
  struct Offer {
    Assignment assignment;
    bool on_ring;
  };

  bool is_free(int side, int node) const {
    return side == 0 ? label_of_[node] == kUnmatched && choices_[node] > 0 : !used_[node];
  }
  int piece_of(int side, int node) {
    if (side == 0) return pieces_[0].find(node, [&](int v) { return is_free(0, v); });
    return pieces_[1].find(node, [&](int w) { return is_free(1, w); });
  }

  // If the link's near end has this label.
  int shared_edges(const Link& link, int label) const {
    if (label_of_[link.to] == kUnmatched) return 0;
    const Link* image = pair_.two.find(label, label_of_[link.to]);
    return image ? pair_.shared(link, *image) : 0;
  }

  // Notes the offers next to a matched node. Returns how many more of its edges can be kept.
  int look_around(int u) {
    const Adjacency::Range images = pair_.two[label_of_[u]];
    const auto each_sort = [&](int side, const Link& link, auto visit) {
      const EdgeTables::Sorts& sorts = tables_->side[side].link[pair_.side(side).index(link)];
      if (sorts.forth != EdgeTables::kNoSort) visit(spare_[2 * sorts.forth]);
      if (sorts.back != EdgeTables::kNoSort) visit(spare_[2 * sorts.back + 1]);
    };
    const std::size_t before = offers_.size();
    work += 4 + 2 * pair_.one.degree(u);
    for (const Link& link : pair_.one[u]) {
      if (!is_free(0, link.to)) continue;
      const std::size_t own = offers_.size();
      for (const Link& image : images)
        if (fits(link, image)) offers_.push_back({{link.to, image.to}, instance_.on_ring(link)});
      work += 4 * pair_.two.degree(label_of_[u]);
      if (offers_.size() > own) each_sort(0, link, [](int& spare) { ++spare; });
    }
    if (offers_.size() == before) return 0;
    int count = 0;
    for (const Link& image : images)
      if (std::any_of(offers_.begin() + before, offers_.end(),
                      [&](const Offer& offer) { return offer.assignment.label == image.to; }))
        each_sort(1, image, [&](int& spare) { count += spare-- > 0; });
    for (const Link& link : pair_.one[u]) each_sort(0, link, [](int& spare) { spare = 0; });
    for (const Link& image : images) each_sort(1, image, [](int& spare) { spare = 0; });
    work += 40 + 20 * static_cast<Work>(offers_.size() - before);
    return count;
  }

  bool fits(const Link& link, const Link& image) const {
    return !used_[image.to] && has(allowed_[link.to], image.to) && pair_.shared(link, image) > 0;
  }

  int edges_beyond_offers() {
    meetings_.clear();
    for (const Offer& offer : offers_)
      meetings_.emplace_back(piece_of(0, offer.assignment.node),
                             piece_of(1, offer.assignment.label));
    std::sort(meetings_.begin(), meetings_.end());
    meetings_.erase(std::unique(meetings_.begin(), meetings_.end()), meetings_.end());
    for (const auto& [a, b] : meetings_) {
      pieces_[0][a].offered += pieces_[1][b].edges;
      pieces_[1][b].offered += pieces_[0][a].edges;
    }
    work += 30 * static_cast<Work>(offers_.size());
    return pieces_[0].placeable_edges().least(pieces_[1].placeable_edges()).total();
  }

  int edges_anywhere() {
    for (int side : {0, 1})
      for (int node = 0; node < pair_.side(side).size(); ++node)
        if (is_free(side, node)) piece_of(side, node);
    return pieces_[0].all_edges().least(pieces_[1].all_edges()).total();
  }

  // Rings are closed first. Then the most promising goes first, as the rest matters less.
  const Offer* best_offer() {
    const Offer* chosen = nullptr;
    std::tuple<bool, int, int> highest;
    for (const Offer& offer : offers_) {
      const auto [v, w] = offer.assignment;
      const Tally& beyond = pieces_[0][pieces_[0].number(v)].edges;
      const std::tuple score(offer.on_ring,
                             beyond.least(pieces_[1][pieces_[1].number(w)].edges).total(),
                             random ? random->below(64) : likeness(v, w));
      if (!chosen || score > highest) chosen = &offer, highest = score;
    }
    work += 25 * static_cast<Work>(offers_.size());
    return chosen;
  }

  int likeness(int v, int w) const {
    const int a = pair_.one.degree(v), b = pair_.two.degree(w);
    return 2 * std::min(a, b) - std::max(a, b);
  }

  int edges_of_open_rings() {
    if (!connected_) std::fill(lost_at_.begin(), lost_at_.end(), 0);
    if (levels_.back().rings_closed) return 0;
    const auto shared = [&](const Link& link) { return shared_edges(link, label_of_[link.from]); };
    int lost = 0;
    work += 2 * bridges_.find(
                    pair_.one, matched_,
                    [&](const Link& link) { return instance_.on_ring(link) && shared(link) > 0; },
                    [&](const Link& link) {
                      lost += shared(link);
                      if (!connected_) ++lost_at_[link.from], ++lost_at_[link.to];
                    });
    levels_.back().rings_closed = lost == 0;
    return lost;
  }

  // Whether a node will keep no edge. The same answers come without it in another branch.
  bool has_idle_node() {
    work += 30 * static_cast<Work>(ends_.size());
    return std::any_of(ends_.begin(), ends_.end(), [&](int u) {
      int links = pair_.shared(pair_.one->loop[u], pair_.two->loop[label_of_[u]]);
      for (const Link& link : pair_.one[u]) links += shared_edges(link, label_of_[u]) > 0;
      return links == lost_at_[u];
    });
  }

  // One of the first graph, and how many of its edges can be kept.
  std::pair<int, int> most_promising_piece() {
    std::pair<int, int> chosen{0, 0};
    const Tally others = pieces_[1].all_edges();
    for (int k = 0; k < pieces_[0].count(); ++k)
      if (const int own = pieces_[0][k].edges.least(others).total(); own > chosen.second)
        chosen = {k, own};
    return chosen;
  }

  // Once all labels of such a node are tried, the piece falls apart.
  int middle_of(int piece) {
    Pieces& pieces = pieces_[0];
    const std::vector<int>& nodes = pieces.nodes();
    const int outermost = *std::find_if(nodes.rbegin(), nodes.rend(),
                                        [&](int v) { return pieces.number(v) == piece; });
    pieces.clear();
    piece_of(0, outermost);
    const int size = static_cast<int>(nodes.size());
    work += 25 * size;
    if (random) return nodes[random->below(size)];
    const auto merit = [&](int k) {
      return size * pair_.one.degree(nodes[k]) - 4 * std::abs(2 * k - size);
    };
    int chosen = 0;
    for (int k = 1; k < size; ++k)
      if (merit(k) > merit(chosen)) chosen = k;
    return nodes[chosen];
  }

  // The likeliest one, or -1. Then the node is no longer free.
  int label_for(int v) {
    int chosen = -1, highest = 0;
    each_bit(allowed_[v], allowed_.words(), [&](int w) {
      const int score = random ? random->below(1 << 16) : likeness(v, w);
      if (!used_[w] && (chosen < 0 || score > highest)) chosen = w, highest = score;
    });
    work += 10 + allowed_.words() + 4 * static_cast<Work>(choices_[v]);
    if (chosen < 0) each_bit(allowed_[v], allowed_.words(), [&](int w) { ban({v, w}); });
    return chosen;
  }

  const Instance& instance_;
  const Pair& pair_;
  const std::shared_ptr<const EdgeTables> tables_;
  const bool connected_;
  BitMatrix allowed_;
  std::vector<Word> choices_;  // how many labels each node is allowed
  Trail trail_;
  std::vector<Level> levels_;
  std::vector<int> matched_;
  std::size_t given_ = 0;  // so many of them were not chosen here
  Labeling label_of_;
  std::vector<char> used_;

  Pieces pieces_[2];
  std::vector<Offer> offers_;
  std::vector<std::pair<int, int>> meetings_;  // of a piece of either graph
  std::vector<int> ends_;                      // matched nodes with no offers
  std::vector<int> spare_, lost_at_;           // edges by sort and direction, and links by node
  Bridges bridges_;
};

}  // namespace

Spaces growth(const Instance& instance, Budget& budget) {
  const Pair& pair = instance.pair();
  return {"growth",
          [&instance, tables = std::make_shared<const EdgeTables>(pair, budget)] {
            return std::make_unique<Growth>(instance, tables);
          },
          4.0 * pair.one.size() * pair.two.size()};
}

}  // namespace ugm::subgraph
