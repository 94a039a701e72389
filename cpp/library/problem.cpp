// Problems from a C++ caller's containers and files.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "include/ugm/ugm.hpp"
#include "io/dd_reader.hpp"
#include "model/arrays.hpp"

namespace ugm {
namespace {

std::vector<double> flattened(const char* name, const Problem::Matrix& matrix, Index rows,
                              Index columns) {
  if (static_cast<Index>(matrix.size()) != rows)
    reject(name, " must have ", rows, " rows, not ", matrix.size());
  check_size(rows, columns, rows * columns);
  for (Index i = 0; i < rows; ++i)
    if (static_cast<Index>(matrix[i].size()) != columns)
      reject(name, "[", i, "] must have ", columns, " entries, not ", matrix[i].size());
  std::vector<double> entries;
  entries.reserve(rows * columns);
  for (const auto& row : matrix) entries.insert(entries.end(), row.begin(), row.end());
  return entries;
}

const UnmatchedCosts& unmatched_costs(const Problem::Terms& terms, std::size_t nodes) {
  if (terms.unmatched_cost && terms.unmatched_cost->size() != nodes)
    reject("unmatched_cost must have ", nodes, " entries, not ", terms.unmatched_cost->size());
  return terms.unmatched_cost;
}

Model with_terms(Builder builder, const Problem::Terms& terms) {
  std::vector<Index> rows;
  std::vector<double> costs;
  for (const auto& [i, s, j, t, cost] : terms.pairs) {
    rows.insert(rows.end(), {i, s, j, t});
    costs.push_back(cost);
  }
  add_pairs(builder, rows.data(), costs.data(), costs.size());
  rows.clear();
  costs.clear();
  for (const auto& [i, s, j, t, k, u, cost] : terms.triples) {
    rows.insert(rows.end(), {i, s, j, t, k, u});
    costs.push_back(cost);
  }
  add_triples(builder, rows.data(), costs.data(), costs.size());
  return builder.finish();
}

DdReader::Problems problems_in(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream file(path, std::ios::binary);
  DdReader reader;
  std::vector<char> buffer(1 << 18);
  for (bool first = true; file; first = false) {
    file.read(buffer.data(), buffer.size());
    std::string_view piece(buffer.data(), file.gcount());
    if (first && piece.substr(0, kByteOrderMark.size()) == kByteOrderMark)
      piece.remove_prefix(kByteOrderMark.size());
    reader.feed(piece);
  }
  std::error_code unused;  // libc++ reads a presolve as an empty file
  if (!file.eof() || std::filesystem::is_directory(path, unused))
    throw std::runtime_error("cannot read " + path);
  return reader.finish();
}

}  // namespace

Problem::Problem(Model model) : model_(std::make_shared<const Model>(std::move(model))) {}

Problem Problem::from_terms(const Matrix& unary, const Terms& terms) {
  const Index nodes = unary.size(), labels = unary.empty() ? 0 : unary[0].size();
  const std::vector<double> costs = flattened("unary", unary, nodes, labels);
  return Problem(with_terms(
      dense_unary("unary", costs.data(), nodes, labels, unmatched_costs(terms, nodes)), terms));
}

Problem Problem::from_terms(int nodes, int labels, std::vector<Candidate> unary,
                            const Terms& terms) {
  if (nodes < 0 || labels < 0) reject("a problem cannot be ", nodes, " x ", labels);
  check_size(nodes, labels, unary.size());
  for (std::size_t k = 0; k < unary.size(); ++k) {
    const auto [node, label, cost] = unary[k];
    if (node < 0 || node >= nodes || label < 0 || label >= labels)
      reject("index out of range: unary[", k, "] has node ", node, " and label ", label,
             ", but the problem is ", nodes, " x ", labels);
    if (!valid_cost(cost)) reject(cost_fault(cost), " in unary[", k, "]");
  }
  const auto before = [](const Candidate& a, const Candidate& b) {
    return std::pair(a.node, a.label) < std::pair(b.node, b.label);
  };
  std::stable_sort(unary.begin(), unary.end(), before);
  std::vector<Index> first(nodes + 1), label;
  std::vector<double> cost;
  for (std::size_t k = 0; k < unary.size(); ++k) {
    if (k == 0 || before(unary[k - 1], unary[k])) {
      ++first[unary[k].node + 1];
      label.push_back(unary[k].label);
      cost.push_back(0);
    }
    cost.back() = sum_rounded_down(cost.back(), unary[k].cost);
  }
  std::partial_sum(first.begin(), first.end(), first.begin());
  return Problem(with_terms(sparse_unary("unary", first.data(), label.data(), cost.data(), nodes,
                                         labels, unmatched_costs(terms, nodes)),
                            terms));
}

Problem Problem::from_qap(const Matrix& flow, const Matrix& distance) {
  const Index size = flow.size();
  const std::vector<double> flows = flattened("flow", flow, size, size);
  const std::vector<double> distances = flattened("distance", distance, size, size);
  return Problem(qap_model(flows.data(), distances.data(), size));
}

Problem Problem::read(const std::string& path) {
  try {
    DdReader::Problems problems = problems_in(path);
    if (problems.size() != 1) reject("it has problems for ", problems.size(), " pairs of graphs");
    return Problem(std::move(problems.begin()->second));
  } catch (const std::invalid_argument& error) {
    reject(path, ": ", error.what());
  }
}

int Problem::nodes() const { return model_->nodes; }
int Problem::labels() const { return model_->labels; }

}  // namespace ugm
