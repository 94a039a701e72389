// Lets Ctrl-C or a time limit end the long passes over a model, which have no Budget at hand.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "core/budget.hpp"
#include "core/buffer.hpp"

namespace ugm {

// While one exists, the work that its thread reports leads to regular calls of `poll`, which may
// throw. Without one, reports are ignored.
class Pace {
 public:
  explicit Pace(std::function<void()> poll)
      : poll_(std::move(poll)), outer_(std::exchange(current_, this)) {}
  ~Pace() { current_ = outer_; }
  Pace(const Pace&) = delete;
  Pace& operator=(const Pace&) = delete;

  static void spend(Work work) {
    Pace* const pace = current_;
    if (pace == nullptr || (pace->unpolled_ += work) < kPollEvery) return;
    pace->unpolled_ = 0;
    current_ = nullptr;  // a signal handler may build and solve problems of its own
    pace->poll_();
    current_ = pace;
  }

  // For step k of a loop whose steps are too short to report one by one.
  static void step(std::size_t k, Work work) {
    if (k % kSteps == kSteps - 1) spend(work * Work{kSteps});
  }

 private:
  static constexpr Work kPollEvery = 10'000'000;
  static constexpr std::size_t kSteps = 1024;
  static inline thread_local Pace* current_ = nullptr;

  std::function<void()> poll_;
  Pace* outer_;
  Work unpolled_ = 0;
};

template <class T>
std::vector<T> paced_zeros(std::size_t count) {
  constexpr std::size_t kPiece = 1 << 16;
  std::vector<T> zeros;
  zeros.reserve(count);
  advise_huge(zeros.data(), count * sizeof(T));
  while (zeros.size() < count) {
    const std::size_t piece = std::min(kPiece, count - zeros.size());
    zeros.resize(zeros.size() + piece);
    Pace::spend(static_cast<Work>(piece * sizeof(T)));
  }
  return zeros;
}

// Growing a vector of gigabytes takes seconds.
template <class T>
void paced_push(std::vector<T>& items, const T& item) {
  constexpr std::size_t kPiece = 1 << 16;
  if (items.size() == items.capacity() && items.size() > kPiece) {
    std::vector<T> larger;
    larger.reserve(2 * items.size());
    for (std::size_t k = 0; k < items.size(); k += kPiece) {
      const auto piece = items.begin() + k;
      larger.insert(larger.end(), piece, piece + std::min(kPiece, items.size() - k));
      Pace::spend(static_cast<Work>(kPiece * sizeof(T)));
    }
    items = std::move(larger);
  }
  items.push_back(item);
}

template <class T, class Before>
void paced_sort(std::vector<T>& items, Before before) {
  std::size_t comparisons = 0;
  const auto counted = [&](const T& a, const T& b) {
    Pace::step(comparisons++, 10);
    return before(a, b);
  };
  if (!std::is_sorted(items.begin(), items.end(), counted))
    std::sort(items.begin(), items.end(), counted);
}

}  // namespace ugm
