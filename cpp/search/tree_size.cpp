#include "search/tree_size.hpp"

#include <algorithm>
#include <array>

#include "search/tuning.hpp"

namespace ugm {
namespace {

using tuning::forecast::kBands;

// Values at the gaps 0, 1, ..., kBands, in units of a band.
using Profile = std::array<double, kBands + 2>;

double interpolated(const Profile& profile, double gap) {
  const int below = static_cast<int>(gap);
  return profile[below] + (gap - below) * (profile[below + 1] - profile[below]);
}

// The work of a subproblem with all below it is `known`, plus `again` times that of two children
// with the same gap.
struct Expectation {
  double known = 0, again = 0;
};

// The visits are sorted by their gaps. `children` is filled in below this band, and else 0.
Expectation expectation(const std::vector<TreeSize::Visit>& visits, int band, double width,
                        const Profile& children) {
  using tuning::forecast::kLeastVisits;
  const auto first_from = [&](double gap) {
    const auto lower = [&](const TreeSize::Visit& v) { return v.start.gap < gap * width; };
    return static_cast<int>(std::partition_point(visits.begin(), visits.end(), lower) -
                            visits.begin());
  };
  int first = first_from(band - 0.5), end = first_from(band + 0.5);
  if (const int count = static_cast<int>(visits.size()); end - first < kLeastVisits) {
    first = std::max(0, std::min((first + end - kLeastVisits) / 2, count - kLeastVisits));
    end = std::min(count, first + kLeastVisits);
  }
  Expectation sum;
  for (int k = first; k < end; ++k) {
    sum.known += static_cast<double>(visits[k].work);
    const double left = band - static_cast<double>(visits[k].gain) / width;
    if (left < 0) continue;
    sum.known += interpolated(children, left);
    sum.again += std::max(0.0, left - (band - 1));
  }
  return {sum.known / (end - first), sum.again / (end - first)};
}

}  // namespace

void TreeSize::add(const Visit& visit) {
  work_ += visit.work;
  visits_.push_back(visit);
  thin();
}

void TreeSize::add(const TreeSize& other) {
  work_ += other.work_;
  visits_.insert(visits_.end(), other.visits_.begin(), other.visits_.end());
  thin();
}

// Each band keeps its latest visits, so that the few near the root are not drowned.
void TreeSize::thin() {
  using tuning::forecast::kVisitsPerBand;
  if (visits_.size() < 4 * kVisitsPerBand * (kBands + 1)) return;
  Total widest = 0;
  for (const Visit& visit : visits_) widest = std::max(widest, visit.start.gap);
  std::size_t kept[2][kBands + 1] = {};
  const auto spare = [&](const Visit& visit) {
    return ++kept[visit.start.take][visit.start.gap / (widest / kBands + 1)] > kVisitsPerBand;
  };
  std::reverse(visits_.begin(), visits_.end());
  visits_.erase(std::remove_if(visits_.begin(), visits_.end(), spare), visits_.end());
  std::reverse(visits_.begin(), visits_.end());
}

std::optional<double> TreeSize::work_below(const std::vector<Start>& open) const {
  std::vector<Visit> sides[2];
  for (const Visit& visit : visits_) sides[visit.start.take].push_back(visit);
  for (std::vector<Visit>& side : sides) {
    if (side.empty()) return std::nullopt;
    std::stable_sort(side.begin(), side.end(),
                     [](const Visit& a, const Visit& b) { return a.start.gap < b.start.gap; });
  }
  Total widest = 1;
  for (const Start& start : open) widest = std::max(widest, start.gap);
  const double width = static_cast<double>(widest) / kBands;

  Profile children{}, one[2] = {};  // the work of two children, and of a ban or a take
  for (int band = 0; band <= kBands; ++band) {
    const Expectation ban = expectation(sides[0], band, width, children),
                      take = expectation(sides[1], band, width, children);
    const double again = ban.again + take.again;
    const double damped = again > 0 ? std::min(again, tuning::forecast::kMostAgain) / again : 0;
    children[band] = (ban.known + take.known) / (1 - damped * again);
    one[0][band] = ban.known + damped * ban.again * children[band];
    one[1][band] = take.known + damped * take.again * children[band];
  }
  double sum = 0;
  for (const Start& start : open)
    sum += interpolated(one[start.take], static_cast<double>(start.gap) / width);
  return sum;
}

}  // namespace ugm
