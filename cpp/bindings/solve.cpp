#include "solve/solve.hpp"

#include "bindings/python_calls.hpp"

namespace ugm {

void bind_solve(py::module_& module) {
  module.def("solve", [](const Model& model, Options options, const Hooks& hooks) {
    return hooked(std::move(options), hooks, [&](const Options& own) { return solve(model, own); });
  });
  module.def("best_matchings", [](const Model& model, std::size_t count, double within,
                                  Options options, const Hooks& hooks) {
    return hooked(std::move(options), hooks,
                  [&](const Options& own) { return best_matchings(model, own, count, within); });
  });
  module.def("margins", [](const Model& model, const std::optional<Labeling>& labels,
                           std::size_t count, Options options, const Hooks& hooks) {
    return hooked(std::move(options), hooks,
                  [&](const Options& own) { return margins(model, own, labels, count); });
  });
  module.def("check_saved_search", [](const SavedSearch&) {});
  module.def("chosen_kernels", [] { return chosen_kernels().name; });
  module.def("kernels", [] {
    std::vector<std::string> names;
    for (const KernelSet* set : available_kernels()) names.push_back(set->name);
    return names;
  });
}

}  // namespace ugm
