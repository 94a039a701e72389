// The two-sided relaxation step by step, for the search that writes a proof.
#include "bindings/bindings.hpp"
#include "core/message.hpp"
#include "model/edit_problem.hpp"
#include "model/networks.hpp"
#include "model/transform.hpp"
#include "two_sided/multipliers.hpp"

namespace ugm {
namespace {

// Runs job(budget) without the lock, until `heed` ends it.
template <class Job>
auto heeding(Job job) {
  const Building unlocked;
  Work reported = 0;
  Budget budget(kInfinity, kEndless,
                [&] { Pace::spend(budget.spent() - std::exchange(reported, budget.spent())); });
  return job(budget);
}

// Assignments go by their numbers in Terms. Costs count from the sum of the factors' lowest.
class Stepper {
 public:
  static Stepper of(const Model& model, double energy, double tolerance) {
    const KernelSet& kernels = chosen_kernels();
    return heeding([&](Budget& budget) {
      const CostStatistics statistics(model, budget, tolerance);
      const Sum above = std::nextafter(energy, kInfinity);
      const Grid grid(statistics, above, true);
      return Stepper{{model, statistics, grid, kernels, budget},
                     statistics.scale,
                     grid.step(),
                     std::min(above - statistics.base, statistics.total_range)};
    });
  }

  // Returns the bound, and the work that it took.
  std::pair<double, Work> ascend() {
    return heeding([&](Budget& budget) {
      relaxation.ascend(kNoMatching, budget);
      const Total bound = relaxation.bound();
      return std::pair(bound >= kNoMatching ? kInfinity : cost(bound), budget.spent());
    });
  }

  void ban(const Array<Index>& assignments) {
    for (py::ssize_t k = 0; k < assignments.size(); ++k)
      relaxation.restrict(relaxation.terms().in_model(static_cast<int>(assignments.at(k))), false);
  }

  Array<double> reduced_costs() const {
    Array<double> costs(relaxation.terms().assignments.size());
    double* data = costs.mutable_data();
    std::fill_n(data, costs.size(), kInfinity);
    for (const auto& [assignment, reduced] : relaxation.reduced_costs())
      data[relaxation.terms().find(assignment)] = cost(reduced);
    return costs;
  }

  py::tuple multipliers() const {
    const auto all =
        heeding([&](Budget& budget) { return two_sided::multipliers_of(relaxation, budget); });
    const auto count = static_cast<py::ssize_t>(all.size());
    Array<Index> assignments(count), rows(count);
    Array<double> values(count);
    for (py::ssize_t k = 0; k < count; ++k) {
      assignments.mutable_data()[k] = all[k].assignment;
      rows.mutable_data()[k] = all[k].row;
      values.mutable_data()[k] = all[k].value * step;
    }
    return py::make_tuple(assignments, rows, values);
  }

  std::optional<int> branching_assignment() const {
    const auto found = heeding(
        [&](Budget& budget) { return relaxation.branching_assignment(kNoMatching, budget); });
    return found ? std::optional(relaxation.terms().find(*found)) : std::nullopt;
  }

  // A matching that costs less, if rounding finds one.
  std::optional<Labeling> round(double below) const {
    const auto cutoff = static_cast<Total>(std::min(below / step, 0x1p60));
    const auto found = heeding([&](Budget& budget) { return relaxation.round(cutoff, budget); });
    if (!found || found->total >= cutoff) return std::nullopt;
    Labeling labels(found->assignments.size());
    for (const auto& [node, label] : found->assignments) labels[node] = label;
    return labels;
  }

  double cost(Total total) const { return static_cast<double>(total) * step; }

  two_sided::TwoSided relaxation;
  Scale scale;
  double step, span;  // no matching of interest costs more than the span
};

void check_costs(double count, std::int64_t most) {
  if (count > static_cast<double>(most)) reject("a proof covers at most ", most, " costs");
}

// As `Problem.write` lists it, and with the smaller side as its nodes if all labels are taken.
Model listed_for_proof(const Model& model, std::int64_t most) {
  return heeding([&](Budget& budget) {
    check_costs(model.implicit ? 1.0 * model.nodes * model.labels : model.cost.size(), most);
    check_costs(model.networks ? expanded_size(model) : model.pairs.terms.size(), most);
    Model listed = model.networks ? exported(model, budget) : model;
    return listed.cover_labels ? transposed(listed, budget) : std::move(listed);
  });
}

// A matching's energy is the cost of its edits: one more node, without labels, pays the constant.
Model edit_model(const Graph& one, const Graph& two, const EditCosts& nodes, const EditCosts& edges,
                 std::int64_t most) {
  return heeding([&](Budget& budget) {
    const EditProblem problem(one, two, nodes, edges);
    if (problem.most() < kInfinity) reject("a proof needs finite costs to delete and to insert");
    check_costs(problem.terms() + 1.0 * one.size() * two.size(), most);
    Model model = problem.model({}, budget, true);
    ++model.nodes;
    model.first.push_back(model.first.back());
    model.unmatched.push_back(problem.constant().rounded_down());
    return model;
  });
}

}  // namespace

void bind_proofs(py::module_& module) {
  py::class_<Stepper>(module, "Stepper")
      .def(py::init(&Stepper::of))
      .def("clone", [](const Stepper& stepper) { return stepper; })
      .def("ascend", &Stepper::ascend)
      .def("ban", &Stepper::ban)
      .def("reduced_costs", &Stepper::reduced_costs)
      .def("multipliers", &Stepper::multipliers)
      .def("branching_assignment", &Stepper::branching_assignment)
      .def("round", &Stepper::round)
      .def_readonly("span", &Stepper::span)
      .def_property_readonly("unit", [](const Stepper& own) { return own.scale.unit; })
      .def_property_readonly("ordinary", [](const Stepper& own) { return own.scale.ordinary; })
      .def_property_readonly("bytes", [](const Stepper& own) { return own.relaxation.bytes(); });
  module.def("listed_for_proof", listed_for_proof);
  module.def("edit_model", edit_model);
}

}  // namespace ugm
