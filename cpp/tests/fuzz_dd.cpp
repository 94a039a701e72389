// A libFuzzer target for the .dd reader.
#include <cstdlib>

#include "io/dd_reader.hpp"

namespace ugm {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// Checks what the solver takes for granted, and adds up the costs.
template <int N>
double checked_total(const Model& model, const TermSet<N>& set) {
  double total = 0;
  for (const Group<N>& group : set.groups)
    for (std::size_t k = group.begin; k < group.end; ++k) {
      for (int d = 0; d < N; ++d) {
        require(group.node[d] < model.nodes && (d == 0 || group.node[d - 1] < group.node[d]));
        require(set.terms[k].choice[d] >= 0 && set.terms[k].choice[d] < model.count(group.node[d]));
      }
      require(set.terms[k].cost > -kInfinity);
      total += set.terms[k].cost;
    }
  return total;
}

std::string outcome(std::string_view file, std::size_t cut) {
  try {
    DdReader reader({/*nodes=*/2000, /*labels=*/2000});  // more would only be slow
    reader.feed(file.substr(0, cut));
    reader.feed(file.substr(cut));
    std::string summary;
    for (const auto& [graphs, model] : reader.finish()) {
      for (int label : model.label) require(label >= 0 && label < model.labels);
      for (double cost : model.cost) require(std::isfinite(cost));
      summary += text(graphs.first, graphs.second, model.label.size(),
                      checked_total(model, model.pairs), checked_total(model, model.triples),
                      model.energy(Labeling(model.nodes, kUnmatched)).value());
    }
    return summary;
  } catch (const std::invalid_argument& error) {
    const std::string message = error.what();
    require(message.rfind("line ", 0) == 0 || message.rfind("no header", 0) == 0);
    for (char c : message) require(c >= ' ' && c <= '~');
    return message;
  }
}

}  // namespace
}  // namespace ugm

// Any bytes give sound models or a message with a line, wherever they are cut into pieces.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view file(data, size);
  ugm::require(ugm::outcome(file, 0) == ugm::outcome(file, size / 2));
  return 0;
}
