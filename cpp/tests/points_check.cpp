// The k-d tree against a scan of all points, what a soft match must add up to, and a fit.
#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "points/fitter.hpp"
#include "points/soft_match.hpp"
#include "tests/expect.hpp"

namespace ugm::points {
namespace {

void check(int seed) {
  Random random(seed);
  const int dimensions = 2 + seed % 2, side = 1 + random.below(12);  // a small grid has many ties
  const auto drawn = [&] {
    return Point{1. * random.below(side), 1. * random.below(side),
                 dimensions == 3 ? random.below(side) : 0.};
  };
  std::vector<Point> all(random.below(400));
  for (Point& point : all) point = drawn();
  const Tree tree(all);

  std::vector<Source> sources;
  for (int query = 0; query < 20; ++query) {
    Matrix whitener = Metric().whitener;
    for (int a = 0; a < dimensions; ++a)
      for (int b = 0; b < dimensions; ++b) whitener[a][b] += 2 * random.uniform() - 1;
    const Source& source = sources.emplace_back(Source{drawn(), Metric(whitener), 4});
    std::vector<double> squares;
    for (const Point& point : all) {
      const auto [x, y, z] = source.metric.whitened(source.centre, point);
      squares.push_back(x * x + y * y + z * z);
    }
    std::sort(squares.begin(), squares.end());
    std::vector<Neighbour> found(1 + random.below(15));
    const int count = static_cast<int>(found.size());
    const int length = tree.nearest(source.centre, source.metric, count, found.data());
    expect(length == std::min(count, tree.size()), "as many as asked for", seed);
    for (int k = 0; k < length; ++k)
      expect(std::abs(found[k].square - squares[k]) < 1e-9, "the nearest, in order", seed);
  }

  const std::vector<double> clutter(all.size(), 0.1);
  const SoftMatch match = soft_match(sources, tree, clutter.data(), dimensions, 8);
  double matches = 0;
  for (double taken : match.taken) matches += taken;
  expect(matches >= 0 && matches <= 20, "no source is matched twice", seed);
  expect(std::isfinite(match.log_total), "a finite total", seed);
}

// The template may shift along any axis, and bend along the first.
void check_fit(int d) {
  Random random(d);
  Fitter fitter{d, 1, {}, {}, {}, {}, std::vector<double>(d * (d + 1) * d), 10, false, false};
  for (int a = 0; a < d; ++a) fitter.generators[(a * (d + 1) + d) * d + a] = 1;
  std::vector<Point> targets(40);
  for (Point& target : targets) {
    const double height = random.uniform() - 0.5;
    for (int a = 0; a < d; ++a) {
      fitter.mean.push_back(20 * random.uniform());
      fitter.modes.push_back(a == 0 ? height : 0);
      target[a] = fitter.mean.back() + 0.3 + 0.5 * fitter.modes.back();
    }
    fitter.whiteners.push_back(kIdentity);
    fitter.presence.push_back(1);
  }
  const Tree tree(targets);
  const std::vector<double> clutter(targets.size(), 0.01);
  Fit fit{kIdentity, {}, kIdentity, {1, 1, 1}, {}, 0.8};
  for (int step = 0; step < 30; ++step) fitter.step(fit, tree, clutter.data());
  for (int a = 0; a < d; ++a) expect(std::abs(fit.shift[a] - 0.3) < 1e-2, "the shift", d);
  expect(std::abs(fit.bend[0] - 0.5) < 1e-2 && fit.evidence > 100, "the bend", d);
}

}  // namespace
}  // namespace ugm::points

int main() {
  for (int seed = 0; seed < 300; ++seed) ugm::points::check(seed);
  for (int dimensions : {2, 3}) ugm::points::check_fit(dimensions);
  std::puts("the checks of point sets passed");
}
