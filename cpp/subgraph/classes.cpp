#include "subgraph/classes.hpp"

#include "subgraph/bridges.hpp"
#include "subgraph/class_tables.hpp"

namespace ugm::subgraph {
namespace {

// Each set has so many words, or with 0 as many as its graph needs.
template <int Words>
class Classes final : public Space {
 public:
  Classes(const Instance& instance, std::shared_ptr<const ClassTables> tables)
      : instance_(instance),
        pair_(instance.pair()),
        tables_(std::move(tables)),
        side_(tables_->side),
        words_{side_[0].strangers.words(), side_[1].strangers.words()},
        connected_(instance.question().connected),
        rings_(instance.question().complete_rings),
        room_(tables_->classes.size() +
              stride() * (std::min(pair_.one.size(), pair_.two.size()) + 2)),
        banned_(tables_->unlike),
        levels_(std::min(pair_.one.size(), pair_.two.size()) + 1),
        scratch_(3, 64 * std::max(words(0), words(1))) {}

  void reset() override {
    trail_.undo_to(0);
    sets_.resize(std::max(sets_.size(), room_));
    std::fill_n(sets_.begin(), stride(), 0);
    std::copy(tables_->classes.begin(), tables_->classes.end(), sets_.begin() + stride());
    depth_ = 0;
    levels_[0] = {0, stride() + tables_->classes.size(), 0, 0, -1, 0, {}};
    recount();
    stale_ = true;
  }

  bool allows(Assignment a) override {
    const int v = rank(0, a.node), w = rank(1, a.label);
    for (Word* c = first_class(); c != last_class(); c += stride())
      if (has(c, v)) return has(c + words(0), w) && !has(banned_[v], w);
    return false;
  }

  void take(Assignment a) override {
    const int v = rank(0, a.node), w = rank(1, a.label);
    const std::size_t begin = levels_[depth_].end;
    if (sets_.size() < begin + room_) sets_.resize(begin + begin / 2 + room_);
    const Word *first = first_class(), *last = last_class();
    const Word *strangers1 = side_[0].strangers[v], *strangers2 = side_[1].strangers[w];
    Word* out = sets_.data() + begin;
    if (connected_) {
      const Word* near = first - stride();
      for (int k = 0; k < words(0); ++k) out[k] = near[k] | ~strangers1[k];
      for (int k = 0; k < words(1); ++k) out[words(0) + k] = near[words(0) + k] | ~strangers2[k];
    }
    out += stride();
    int bound = depth_ + 1, splits = 0;
    const auto split = [&](const Word* mask1, const Word* mask2) {
      for (const Word* c = first; c != last; c += stride()) {
        int size1 = 0, size2 = 0;
        for (int k = 0; k < words(0); ++k) size1 += count_bits(out[k] = c[k] & mask1[k]);
        for (int k = 0; k < words(1); ++k)
          size2 += count_bits(out[words(0) + k] = c[words(0) + k] & mask2[k]);
        const int size = std::min(size1, size2);
        bound += size;
        out += stride() * (size > 0);
      }
      ++splits;
    };
    const auto rows1 = side_[0].rows[v], rows2 = side_[1].rows[w];
    for (auto a = rows1.first, b = rows2.first; a != rows1.last && b != rows2.last;) {
      if (a->sort == b->sort)
        split(side_[0].neighbours[a++->index], side_[1].neighbours[b++->index]);
      else
        ++(a->sort < b->sort ? a : b);
    }
    split(strangers1, strangers2);
    work += 30 + 2 * splits * (last - first);
    const auto end = static_cast<std::size_t>(out - sets_.data());
    levels_[++depth_] = {begin, end, trail_.mark(), bound, -1, 0, a};
    if (!tables_->exact) ban_unlike_neighbours(a);
  }

  void undo() override { trail_.undo_to(levels_[depth_--].mark); }

  bool ban(Assignment a) override {
    const int v = rank(0, a.node);
    stale_ |= v != levels_[depth_].node;
    return trail_.insert(banned_[v], rank(1, a.label));
  }

  Step next(int best) override {
    Level& level = levels_[depth_];
    if (level.bound <= best) return kDeadEnd;
    if (std::exchange(stale_, false)) drop_banned_nodes();
    while (level.bound > best) {
      if (level.node < 0) {
        if (rings_ && !keep_rings()) return kDeadEnd;
        if (connected_ && depth_ > 0) keep_reachable();
        if (level.bound <= best) break;
        if (!choose_node()) return {depth_};
      }
      Word* own = sets_.data() + level.own;
      if (Word* labels = scratch_[0]; find_labels(own, level.node, labels)) {
        const int w = random ? random_bit(labels, words(1), *random) : first_bit(labels, words(1));
        return {level.bound, {side_[0].ranking.node[level.node], side_[1].ranking.node[w]}};
      }
      if (has(own, level.node)) level.bound -= size(0, own) <= size(1, own);
      erase(own, std::exchange(level.node, -1));
    }
    return kDeadEnd;
  }

 private:
  // Its sets are the nodes next to a matched one in either graph, and then its classes.
  struct Level {
    std::size_t begin, end, mark;
    int bound;
    int node;         // whose labels are being tried, or -1
    std::size_t own;  // that node's class
    Assignment taken;
  };

  int words(int side) const { return Words > 0 ? Words : words_[side]; }
  std::size_t stride() const { return words(0) + words(1); }
  int rank(int side, int node) const { return side_[side].ranking.rank[node]; }
  Word* first_class() { return sets_.data() + levels_[depth_].begin + stride(); }
  Word* last_class() { return sets_.data() + levels_[depth_].end; }
  Word* half(int side, Word* both) const { return both + side * words(0); }
  int size(int side, Word* both) const { return count_bits(half(side, both), words(side)); }

  void recount() {
    int bound = depth_;
    for (Word* c = first_class(); c != last_class(); c += stride())
      bound += std::min(size(0, c), size(1, c));
    levels_[depth_].bound = bound;
    work += 2 * (last_class() - first_class());
  }

  bool find_labels(Word* own, int v, Word* labels) {
    Word any = 0;
    for (int k = 0; k < words(1); ++k) any |= labels[k] = half(1, own)[k] & ~banned_[v][k];
    work += 5 + words(1);
    return any != 0;
  }

  void drop_banned_nodes() {
    for (Word* c = first_class(); c != last_class(); c += stride())
      each_bit(c, words(0), [&](int v) {
        if (!find_labels(c, v, scratch_[0])) erase(c, v);
      });
    recount();
  }

  void ban_unlike_neighbours(Assignment a) {
    for (const Link& one : pair_.one[a.node])
      for (const Link& two : pair_.two[a.label])
        if (!pair_.link_fits(one, two)) ban({one.to, two.to});
    work += 8 * Work{pair_.one.degree(a.node)} * pair_.two.degree(a.label);
  }

  // Of the class whose larger side is smallest, the node of the highest degree.
  bool choose_node() {
    Level& level = levels_[depth_];
    const Word* near = first_class() - stride();
    const bool anywhere = !connected_ || depth_ == 0;
    constexpr Word kNoClass = ~Word{0};
    Word least = kNoClass;
    for (Word *c = first_class(), *last = last_class(); c != last; c += stride()) {
      const int size1 = size(0, c), size2 = size(1, c);
      if (size1 == 0 || size2 == 0) continue;
      const int v = first_bit(c, words(0));
      const Word key = Word(std::max(size1, size2)) << 32 | v;
      if (key < least && (anywhere || has(near, v))) least = key, level.own = c - sets_.data();
    }
    work += 10 + 3 * (last_class() - first_class());
    if (least == kNoClass) return false;
    const Word* own = sets_.data() + level.own;
    level.node = random && depth_ == 0 ? random_bit(own, words(0), *random)
                                       : static_cast<int>(least & 0xffffffff);
    return true;
  }

  Word* free_nodes(int side) {
    Word* nodes = scratch_[0];
    std::fill_n(nodes, words(side), 0);
    for (Word *c = first_class(), *last = last_class(); c != last; c += stride())
      for (int k = 0; k < words(side); ++k) nodes[k] |= half(side, c)[k];
    return nodes;
  }

  void remove(int side, const Word* nodes) {
    if (first_bit(nodes, words(side)) < 0) return;
    for (Word *c = first_class(), *last = last_class(); c != last; c += stride())
      for (int k = 0; k < words(side); ++k) half(side, c)[k] &= ~nodes[k];
    recount();
  }

  void keep_reachable() {
    for (int side : {0, 1}) {
      Word *far = free_nodes(side), *reached = scratch_[1];
      const Word* near = half(side, first_class() - stride());
      for (int k = 0; k < words(side); ++k) reached[k] = far[k] & near[k], far[k] &= ~near[k];
      for (int v; first_bit(far, words(side)) >= 0 && (v = first_bit(reached, words(side))) >= 0;) {
        erase(reached, v);
        const Word* strangers = side_[side].strangers[v];
        for (int k = 0; k < words(side); ++k)
          reached[k] |= far[k] & ~strangers[k], far[k] &= strangers[k];
        work += 3 + 3 * words(side);
      }
      work += 10 + (last_class() - first_class());
      remove(side, far);
    }
  }

  // A link on a ring that has lost all its cycles cannot have both of its ends matched.
  bool keep_rings() {
    bool sound = true;
    for (int side : {0, 1}) {
      Word *free = free_nodes(side), *matched = scratch_[1], *lost = scratch_[2];
      std::fill_n(matched, words(side), 0);
      std::fill_n(lost, words(side), 0);
      roots_.clear();
      for (int k = 1; k <= depth_; ++k) {
        roots_.push_back(side == 0 ? levels_[k].taken.node : levels_[k].taken.label);
        insert(matched, rank(side, roots_.back()));
      }
      const auto usable = [&](const Link& link) {
        const int far = rank(side, link.to);
        return instance_.on_ring(link) && (has(free, far) || has(matched, far));
      };
      work += bridges_.find(pair_.side(side), roots_, usable, [&](const Link& link) {
        const int a = rank(side, link.from), b = rank(side, link.to);
        sound &= !has(matched, a) || !has(matched, b);
        if (has(matched, a) != has(matched, b)) insert(lost, has(matched, a) ? b : a);
      });
      remove(side, lost);
    }
    return sound;
  }

  const Instance& instance_;
  const Pair& pair_;
  const std::shared_ptr<const ClassTables> tables_;
  const ClassTables::Side* const side_;
  const int words_[2];
  const bool connected_, rings_;
  const std::size_t room_;  // for one level's sets
  std::vector<Word> sets_;
  BitMatrix banned_;
  Trail trail_;
  std::vector<Level> levels_;
  int depth_ = 0;
  bool stale_ = true;  // some node other than the level's may have lost its last label

  BitMatrix scratch_;
  Bridges bridges_;
  std::vector<int> roots_;
};

}  // namespace

Spaces classes(const Instance& instance, Budget& budget) {
  const int n = instance.pair().one.size(), m = instance.pair().two.size();
  const int words = std::max({1, words_for(n), words_for(m)});
  const auto room = words <= 2 ? std::array{64 * words, 64 * words} : std::array{n, m};
  const auto tables = std::make_shared<const ClassTables>(instance.pair(), room, budget);
  const double smaller = std::min(n, m);
  return {"classes",
          [&instance, tables, words]() -> std::unique_ptr<Space> {
            if (words == 1) return std::make_unique<Classes<1>>(instance, tables);
            if (words == 2) return std::make_unique<Classes<2>>(instance, tables);
            return std::make_unique<Classes<0>>(instance, tables);
          },
          (smaller * smaller / 4 + 3.0 * n) * (n + m) / 8};
}

}  // namespace ugm::subgraph
