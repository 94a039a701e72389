#include "search/koopmans.hpp"

#include <algorithm>

#include "model/transform.hpp"
#include "primal/koopmans_tabu.hpp"
#include "search/gilmore_lawler.hpp"
#include "search/refinement.hpp"

namespace ugm {
namespace {

// With more terms than this, the tables would take over a gigabyte and prove nothing in a lifetime.
constexpr double kMaxExpanded = 3e7;
constexpr Work kSlice = 1'000'000;

}  // namespace

void solve_koopmans(const Model& model, const Options& options, Monitor& monitor) {
  const Selection allowed = agreeing(model, options.fixed);
  const double terms = expanded_size(model);
  std::optional<KoopmansTabu> tabu;
  std::function<void()> search;
  if (!options.published()) {
    tabu.emplace(model, options.fixed, options.seed, monitor.budget);
    monitor.offer(tabu->best());
    search = [&] {
      if (tabu->run(std::min(kSlice, 1000 + monitor.budget.spent() / 8)))
        monitor.offer(tabu->best());
    };
    search();
    bound_by_rows(model, monitor);
    // Writing the terms out should stay a small part of the work done so far.
    while (terms > kMaxExpanded || static_cast<double>(monitor.budget.spent()) < 400 * terms) {
      if (monitor.certificate().closed()) return;
      monitor.count_iterations();
      search();
    }
  }
  Model plain = expanded(model, monitor.budget);
  if (!options.fixed.empty()) plain = restricted(plain, allowed);
  solve_on_grids(plain, options, monitor, false);
}

}  // namespace ugm
