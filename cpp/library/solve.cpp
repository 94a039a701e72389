// Checks a C++ caller's labelings and options, which the core then trusts.
#include "solve/solve.hpp"

#include <cmath>

#include "core/message.hpp"
#include "include/ugm/ugm.hpp"

namespace ugm {
namespace {

void check_label(const Model& model, const char* name, int node, int label) {
  if (label < kUnmatched || label >= model.labels)
    reject("label index out of range: ", name, " gives node ", node, " label ", label,
           ", but there are ", model.labels, " labels and -1 means unmatched");
}

void check_labeling(const Model& model, const char* name, const Labeling& labeling) {
  if (labeling.size() != static_cast<std::size_t>(model.nodes))
    reject(name, " must have ", model.nodes, " entries, not ", labeling.size());
  for (int i = 0; i < model.nodes; ++i) check_label(model, name, i, labeling[i]);
}

void check_fixed(const Model& model, const std::vector<std::pair<int, int>>& fixed) {
  std::vector<bool> named(fixed.empty() ? 0 : model.nodes);
  for (const auto& [node, label] : fixed) {
    if (node < 0 || node >= model.nodes)
      reject("node index out of range: fixed names node ", node, " of ", model.nodes);
    if (named[node]) reject("fixed names node ", node, " twice");
    named[node] = true;
    check_label(model, "fixed", node, label);
  }
}

void check_options(const Model& model, const Options& options) {
  if (options.time_limit && !(*options.time_limit >= 0))
    reject("time_limit must be a number from 0 up, not ", *options.time_limit);
  if (options.max_iterations && *options.max_iterations < 0)
    reject("max_iterations must be a number from 0 up, not ", *options.max_iterations);
  if (!(options.tolerance >= 0 && options.tolerance <= 1))
    reject("tolerance is relative, so it must be from 0 to 1, not ", options.tolerance);
  if (options.threads < 1) reject("threads must be at least 1, not ", options.threads);
  if (std::isnan(options.cutoff)) reject("cutoff is NaN");
  if (options.initial) check_labeling(model, "initial", *options.initial);
  check_fixed(model, options.fixed);
  for (const auto& [node, label] : options.forbidden) {
    if (node < 0 || node >= model.nodes)
      reject("node index out of range: forbidden names node ", node, " of ", model.nodes);
    check_label(model, "forbidden", node, label);
  }
  if (options.matches &&
      !(0 <= options.matches->first && options.matches->first <= options.matches->second))
    reject("matches must be the least and the most, from 0 up, not ", options.matches->first,
           " and ", options.matches->second);
}

}  // namespace

double Problem::energy(const Labeling& labeling) const {
  check_labeling(*model_, "the labeling", labeling);
  return model_->energy(labeling).value();
}

Result solve(const Problem& problem, const Options& options) {
  check_options(*problem.model_, options);
  return solve(*problem.model_, options);
}

}  // namespace ugm
