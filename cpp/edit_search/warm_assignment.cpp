#include "edit_search/warm_assignment.hpp"

#include <algorithm>

namespace ugm {
namespace {

constexpr int kUnreached = std::numeric_limits<int>::max();

// Shortens the paths to the columns by way of one row, and returns the least that is still open.
// A closed column has the distance kUnreached, which is also its entry in `closed`.
int relax(int size, int row, int offset, const int* __restrict costs, const int* __restrict prices,
          const int* __restrict closed, int* __restrict distance, int* __restrict previous) {
  int least = kUnreached;
  for (int s = 0; s < size; ++s) {
    const int length = (offset + costs[s] - prices[s]) | closed[s], old = distance[s];
    const int before = previous[s], now = length < old ? length : old;
    previous[s] = length < old ? row : before;
    distance[s] = now;
    least = now < least ? now : least;
  }
  return least;
}

}  // namespace

void WarmAssignment::reset(int size) {
  size_ = size;
  costs_.assign(size * size, 0);
  state_.assign(4 * size + 1, 0);
  std::fill_n(state_.begin() + 2 * size, 2 * size, kFree);
  saved_.clear();
  waiting_.clear();
  for (auto* list : {&distance_, &closed_, &previous_}) list->resize(size);
}

void WarmAssignment::start(int constant) {
  const int n = size_;
  int *u = state_.data(), *v = u + n, *column = v + n, *row = column + n;
  int* lowest = distance_.data();
  std::fill_n(lowest, n, kUnreached);
  int total = constant;
  for (int i = 0; i < n; ++i) {
    const int* own = costs(i);
    int least = kUnreached;
    for (int s = 0; s < n; ++s) least = std::min(least, own[s] - v[s]);
    for (int s = 0; s < n; ++s) lowest[s] = std::min(lowest[s], own[s] - least);
    total += u[i] = least;
  }
  for (int s = 0; s < n; ++s) total += v[s] = lowest[s];
  bound() = total;
  for (int i = 0; i < n; ++i) {
    const int* own = costs(i);
    int s = 0;
    while (s < n && ((row[s] != kFree) | (own[s] - v[s] != u[i]))) ++s;
    if (s == n)
      waiting_.push_back(i);
    else
      column[i] = s, row[s] = i;
  }
}

void WarmAssignment::reprice(int i) {
  const int n = size_;
  int *u = state_.data(), *v = u + n, *column = v + n, *row = column + n;
  const int* own = costs(i);
  int least = kUnreached;
  for (int s = 0; s < n; ++s) least = std::min(least, own[s] - v[s]);
  least = std::min(least, u[i] + kBan / 4);  // if all its columns are forbidden
  bound() = std::min(bound() + least - u[i], kBan);
  u[i] = least;
  if (const int s = column[i]; s != kFree && own[s] - v[s] != least) {
    column[i] = row[s] = kFree;
    waiting_.push_back(i);
  }
}

void WarmAssignment::settle(int row) { column_prices()[column_of(row)] = -kBan; }

bool WarmAssignment::solve(int limit, Budget& budget) {
  bool within = bound() <= limit;
  for (int row : waiting_) within = within && augment(row, limit, budget);
  waiting_.clear();
  return within;
}

// Dijkstra's shortest path to a free column.
bool WarmAssignment::augment(int start, int limit, Budget& budget) {
  const int n = size_;
  int *u = state_.data(), *v = u + n, *column = v + n, *row = column + n;
  int *distance = distance_.data(), *closed = closed_.data(), *previous = previous_.data();
  std::fill_n(distance, n, kUnreached);
  std::fill_n(closed, n, 0);
  reached_.clear();
  int end = kFree, length = 0;
  for (int i = start; i != kFree; i = row[end]) {
    budget.spend(10 + n);
    length = relax(n, i, length - u[i], costs(i), v, closed, distance, previous);
    if (length > limit - bound()) {
      bound() += std::min(length, kBan);
      return false;
    }
    int best = kUnreached;  // of the nearest columns, a free one ends the path at once
    for (int s = 0; s < n; ++s) {
      const int rank = s + (row[s] == kFree ? 0 : n), own = distance[s] == length ? rank : 2 * n;
      best = own < best ? own : best;
    }
    end = best < n ? best : best - n;
    reached_.emplace_back(end, length);
    distance[end] = closed[end] = kUnreached;
  }
  reached_.pop_back();
  for (const auto& [s, own] : reached_) {
    v[s] -= length - own;
    u[row[s]] += length - own;
  }
  u[start] += length;
  bound() += length;
  while (end != kFree) std::swap(end, column[row[end] = previous[end]]);
  return true;
}

void WarmAssignment::save() { saved_.insert(saved_.end(), state_.begin(), state_.end()); }

void WarmAssignment::restore() {
  const auto last = saved_.end() - static_cast<std::ptrdiff_t>(state_.size());
  std::copy(last, saved_.end(), state_.begin());
  saved_.erase(last, saved_.end());
}

}  // namespace ugm
