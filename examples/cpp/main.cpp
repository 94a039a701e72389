#include <iostream>
#include <ugm/ugm.hpp>

int main() {
  ugm::Problem::Terms terms;
  terms.pairs.push_back({0, 0, 1, 2, -5});  // node 0 on label 0, with node 1 on label 2
  const ugm::Result result = ugm::solve(ugm::Problem::from_terms({{4, 1, 3}, {2, 6, 1}}, terms));
  std::cout << result.labels[0] << ' ' << result.labels[1] << ": " << result.energy << '\n';
  return result.status != ugm::Status::kOptimal;
}
