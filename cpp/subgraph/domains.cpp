#include "subgraph/domains.hpp"

#include "subgraph/filters.hpp"
#include "subgraph/tuning.hpp"

namespace ugm::subgraph {
namespace {

class Domains final : public Space {
 public:
  Domains(const Pair& pair, std::shared_ptr<const Filters> filters)
      : pair_(pair),
        filters_(std::move(filters)),
        nodes_(pair.one.size()),
        words_(filters_->domains.words()),
        domain_(filters_->domains),
        size_(nodes_),
        free_(nodes_),
        place_(nodes_),
        queued_(nodes_),
        mask_(words_),
        union_(words_) {
    for (int v = 0; v < nodes_; ++v) size_[v] = count_bits(domain_[v], words_);
    std::iota(free_.begin(), free_.end(), 0);
    place_ = free_;
    free_count_ = nodes_;
    for (int v = 0; v < nodes_; ++v) note_change(v);
    settled_at_root_ = propagate();
    root_ = {trail_.mark(), free_count_};
  }

  void reset() override {
    levels_.assign(1, root_);
    undo();
    failed_ = !settled_at_root_;
  }

  bool allows(Assignment a) override { return propagate() && has(domain_[a.node], rank(a.label)); }

  void take(Assignment a) override {
    levels_.push_back({trail_.mark(), free_count_});
    std::fill(mask_.begin(), mask_.end(), 0);
    insert(mask_.data(), rank(a.label));
    keep(a.node, [&](int k) { return mask_[k]; });
  }

  void undo() override {
    trail_.undo_to(levels_.back().mark);
    free_count_ = levels_.back().free_count;
    levels_.pop_back();
    for (int v : changed_) queued_[v] = false;
    changed_.clear();
    single_.clear();
    failed_ = false;
  }

  bool ban(Assignment a) override { return remove(a.node, rank(a.label)); }

  Step next(int) override {
    if (!propagate()) return kDeadEnd;
    if (free_count_ == 0) return {1};
    const auto key = [&](int v) { return std::tuple(size_[v], -pair_.one.degree(v), v); };
    int v = free_[0];
    for (int k = 1; k < free_count_; ++k)
      if (size_[free_[k]] <= size_[v] && key(free_[k]) < key(v)) v = free_[k];
    work += 2 * free_count_;
    return {1, {v, filters_->target.node[random ? drawn_label(v) : first_bit(domain_[v], words_)]}};
  }

  void complete(Labeling& labeling) const override {
    for (int v = 0; v < nodes_; ++v)
      labeling[v] = filters_->target.node[first_bit(domain_[v], words_)];
  }

 private:
  struct Level {
    std::size_t mark;
    int free_count;
  };

  int rank(int label) const { return filters_->target.rank[label]; }
  bool is_free(int v) const { return place_[v] < free_count_; }

  // Each further neighbour doubles a label's chance.
  int drawn_label(int v) {
    const auto degree = [&](int w) { return pair_.two.degree(filters_->target.node[w]); };
    int drawn = first_bit(domain_[v], words_);
    const int highest = degree(drawn);
    double total = 0;
    each_bit(domain_[v], words_, [&](int w) {
      const double weight = 1.0 / static_cast<double>(bit(std::min(highest - degree(w), 40)));
      if (random->uniform() * (total += weight) < weight) drawn = w;
    });
    work += 8 * static_cast<Work>(size_[v]);
    return drawn;
  }

  void note_change(int v) {
    if (size_[v] == 0)
      failed_ = true;
    else if (size_[v] == 1)
      single_.push_back(v);
    else if (size_[v] <= tuning::subgraph::kSmallDomain && !std::exchange(queued_[v], true))
      changed_.push_back(v);
  }

  bool remove(int v, int w) {
    if (!trail_.erase(domain_[v], w)) return false;
    trail_.set(size_[v], size_[v] - 1);
    note_change(v);
    return true;
  }

  // Keeps the labels of which mask(k) gives the k-th word.
  template <class Mask>
  void keep(int v, Mask mask) {
    Word* domain = domain_[v];
    int lost = 0;
    for (int k = 0; k < words_; ++k)
      if (const Word gone = domain[k] & ~mask(k)) {
        lost += count_bits(gone);
        trail_.set(domain[k], domain[k] ^ gone);
        work += 4;
      }
    work += 14 + words_;
    if (lost == 0) return;
    trail_.set(size_[v], size_[v] - lost);
    note_change(v);
  }

  bool propagate() {
    while (!failed_) {
      if (!single_.empty()) {
        const int v = single_.back();
        single_.pop_back();
        if (is_free(v)) assign(v, first_bit(domain_[v], words_));
      } else if (!changed_.empty()) {
        const int v = changed_.back();
        changed_.pop_back();
        queued_[v] = false;
        if (is_free(v)) support_neighbours(v);
      } else {
        count_labels();
        if (single_.empty()) break;
      }
    }
    return !failed_;
  }

  void assign(int v, int w) {
    const int last = free_[--free_count_];
    std::swap(free_[place_[v]], free_[free_count_]);
    std::swap(place_[v], place_[last]);
    const std::vector<BitMatrix>& layers = filters_->layers;
    for (const auto& [u, paths, link] : filters_->near[v]) {
      work += 2;
      if (!is_free(u)) continue;
      const Word* first = link ? places_of(*link, w) : layers[paths][w];
      const Word* second = paths > 0 ? layers[paths][w] : first;
      keep(u, [&](int k) { return first[k] & second[k]; });
      if (failed_) return;
    }
    for (int k = 0; k < free_count_; ++k) remove(free_[k], w);
    work += 20 + 4 * free_count_;
    if (!pair_.induced) return;
    const Word* neighbours = layers[0][w];
    for (int k = 0; k < free_count_ && !failed_; ++k)
      if (!pair_.one.find(v, free_[k])) keep(free_[k], [&](int j) { return ~neighbours[j]; });
  }

  // Where the link's far end may lie if its near end has the label w.
  const Word* places_of(const Link& link, int w) {
    if (filters_->plain) return filters_->layers[0][w];
    std::fill(mask_.begin(), mask_.end(), 0);
    const int label = filters_->target.node[w];
    for (const Link& other : pair_.two[label])
      if (pair_.link_fits(link, other)) insert(mask_.data(), rank(other.to));
    work += words_ + 5 * pair_.two.degree(label);
    return mask_.data();
  }

  // A neighbour must lie next to one of the node's labels.
  void support_neighbours(int v) {
    std::fill(union_.begin(), union_.end(), 0);
    each_bit(domain_[v], words_, [&](int w) {
      const Word* row = filters_->layers[0][w];
      for (int k = 0; k < words_; ++k) union_[k] |= row[k];
    });
    work += (static_cast<Work>(size_[v]) + 2) * (3 + words_ / 2);
    for (const Link& link : pair_.one[v])
      if (is_free(link.to) && !failed_) keep(link.to, [&](int k) { return union_[k]; });
  }

  // Some k nodes need k labels among them, and if they have no more, no other node gets those. It
  // tries the nodes with the smallest domains.
  void count_labels() {
    const auto most = static_cast<Word>(free_count_);
    starts_.assign(free_count_ + 3, 0);
    for (int k = 0; k < free_count_; ++k) ++starts_[std::min(size_[free_[k]], most + 1) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sorted_.resize(free_count_);
    for (int k = 0; k < free_count_; ++k)
      sorted_[starts_[std::min(size_[free_[k]], most + 1)]++] = free_[k];
    work += 20 + 6 * free_count_;
    std::fill(union_.begin(), union_.end(), 0);
    bool any_full = false;
    int count = 0, labels = 0;
    for (int v : sorted_) {
      if (any_full) keep(v, [&](int k) { return ~mask_[k]; });
      if (labels > free_count_) {
        if (any_full) continue;
        return;
      }
      labels = 0;
      for (int k = 0; k < words_; ++k) labels += count_bits(union_[k] |= domain_[v][k]);
      work += 4 + words_;
      if (labels < ++count) failed_ = true;
      if (failed_) return;
      if (labels == count) mask_ = union_, any_full = true;
    }
  }

  const Pair& pair_;
  const std::shared_ptr<const Filters> filters_;
  const int nodes_, words_;
  BitMatrix domain_;
  std::vector<Word> size_;
  std::vector<int> free_, place_;  // the nodes with the free ones first, and where each one is
  int free_count_;
  Trail trail_;
  std::vector<Level> levels_;
  Level root_;
  bool failed_ = false, settled_at_root_;

  std::vector<int> single_, changed_;  // nodes whose change is yet to be passed on
  std::vector<char> queued_;
  std::vector<Word> mask_, union_;
  std::vector<int> starts_, sorted_;
};

}  // namespace

Spaces domains(const Pair& pair, Budget& budget) {
  const double nodes = pair.one.size();
  return {"domains",
          [&pair, filters = std::make_shared<const Filters>(pair, budget)] {
            return std::make_unique<Domains>(pair, filters);
          },
          nodes * (2 * pair.two.size() + 16 * nodes)};
}

}  // namespace ugm::subgraph
