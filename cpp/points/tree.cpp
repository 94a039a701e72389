#include "points/tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ugm::points {
namespace {

constexpr int kLeaf = 12;  // scanning so many costs about as much as two more levels

}  // namespace

Metric::Metric(const Matrix& rows) : whitener(rows) {
  determinant = std::abs(points::determinant(rows));
  for (int axis = 0; axis < 3; ++axis) {
    const Point normal = cross(rows[(axis + 1) % 3], rows[(axis + 2) % 3]);
    least[axis] = determinant > 0 ? determinant * determinant / dot(normal, normal) : 0;
  }
}

Tree::Tree(std::vector<Point> points) : points_(std::move(points)) {
  entries_.reserve(points_.size());
  for (int index = 0; index < size(); ++index) entries_.push_back({points_[index], index});
  splits_.resize(4 * points_.size() / kLeaf + 2);
  build(1, 0, size());
}

void Tree::build(std::size_t node, int begin, int end) {
  if (end - begin <= kLeaf) return;
  const auto first = entries_.begin() + begin, last = entries_.begin() + end;
  Point low = first->point, high = low;
  for (auto entry = first; entry != last; ++entry)
    for (int a = 0; a < 3; ++a) {
      low[a] = std::min(low[a], entry->point[a]);
      high[a] = std::max(high[a], entry->point[a]);
    }
  int axis = 0;
  for (int a = 1; a < 3; ++a)
    if (high[a] - low[a] > high[axis] - low[axis]) axis = a;
  const auto before = [axis](const Entry& a, const Entry& b) {
    return std::pair(a.point[axis], a.index) < std::pair(b.point[axis], b.index);
  };
  const int half = (end - begin) / 2;
  std::nth_element(first, first + half, last, before);
  splits_[node] = {axis, std::max_element(first, first + half, before)->point[axis],
                   first[half].point[axis]};
  build(2 * node, begin, begin + half);
  build(2 * node + 1, begin + half, end);
}

struct Tree::Search {
  const Tree& tree;
  const Point centre;
  const Metric metric;
  const int count;
  Neighbour* const found;
  double limit;
  int length = 0;

  void visit(std::size_t node, int begin, int end) {
    if (end - begin <= kLeaf) return scan(begin, end);
    const Split& split = tree.splits_[node];
    const int middle = begin + (end - begin) / 2;
    const double left = centre[split.axis] - split.below, right = split.above - centre[split.axis];
    if (left < right) {
      visit(2 * node, begin, middle);
      if (right * right * metric.least[split.axis] < limit) visit(2 * node + 1, middle, end);
    } else {
      visit(2 * node + 1, middle, end);
      if (left * left * metric.least[split.axis] < limit) visit(2 * node, begin, middle);
    }
  }

  void scan(int begin, int end) {
    std::array<Neighbour, kLeaf> close;
    int held = 0;
    for (int k = begin; k < end; ++k) {  // with no branch that could be mispredicted
      const Point offset = metric.whitened(centre, tree.entries_[k].point);
      close[held] = {dot(offset, offset), tree.entries_[k].index};
      held += close[held].square < limit;
    }
    for (int k = 0; k < held; ++k) {
      const double square = close[k].square;
      if (square >= limit) continue;
      int place = length < count ? length++ : count - 1;
      for (; place > 0 && found[place - 1].square > square; --place)
        found[place] = found[place - 1];
      found[place] = close[k];
      if (length == count) limit = found[count - 1].square;
    }
  }
};

int Tree::nearest(const Point& centre, const Metric& metric, int count, Neighbour* found,
                  double limit) const {
  Search search{*this, centre, metric, count, found, limit};
  if (count > 0) search.visit(1, 0, size());
  return search.length;
}

}  // namespace ugm::points
