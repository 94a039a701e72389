// The nearest points of a set, by a metric that each query may bring along: a k-d tree.
#pragma once

#include <limits>
#include <vector>

#include "points/matrix.hpp"

namespace ugm::points {

// The distance of an offset is the length of `offset * whitener`.
struct Metric {
  Metric() = default;
  explicit Metric(const Matrix& whitener);

  Point whitened(const Point& from, const Point& to) const {
    return times(Point{to[0] - from[0], to[1] - from[1], to[2] - from[2]}, whitener);
  }

  Matrix whitener = kIdentity;
  Point least{1, 1, 1};  // the least squared distance of an offset that is 1 along each axis
  double determinant = 1;
};

struct Neighbour {
  double square;  // of its distance
  int index;
};

class Tree {
 public:
  explicit Tree(std::vector<Point> points);

  int size() const { return static_cast<int>(points_.size()); }
  const Point& operator[](int index) const { return points_[index]; }

  // Writes up to `count` points whose squared distance is below `limit`, the closest first, and
  // returns how many.
  int nearest(const Point& centre, const Metric& metric, int count, Neighbour* found,
              double limit = std::numeric_limits<double>::infinity()) const;

 private:
  struct Entry {
    Point point;
    int index;
  };
  struct Split {
    int axis;
    double below, above;  // the last coordinate of the first half, and the first of the second
  };
  struct Search;

  void build(std::size_t node, int begin, int end);

  std::vector<Point> points_;
  std::vector<Entry> entries_;  // each node owns a range, which its children halve
  std::vector<Split> splits_;   // the children of node k are 2k and 2k + 1
};

}  // namespace ugm::points
