// Uses the library as a C++ caller does, through its public header alone.
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <ugm/ugm.hpp>

namespace {

using ugm::kInfinity;
using ugm::Labeling;
using ugm::Options;
using ugm::Problem;

void expect(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what.c_str());
  std::exit(1);
}

void expect_optimum(const Problem& problem, const Labeling& labels, double energy,
                    const Options& options = {}) {
  const ugm::Result result = ugm::solve(problem, options);
  const std::string what = "an optimum of " + std::to_string(energy);
  expect(result.status == ugm::Status::kOptimal && result.labels == labels, what);
  expect(result.energy == energy && problem.energy(labels) == energy, what);
}

template <class Error = std::invalid_argument, class Call>
void expect_error(const std::string& cause, Call call) {
  try {
    call();
  } catch (const Error& error) {
    return expect(std::string(error.what()).find(cause) != std::string::npos, error.what());
  }
  expect(false, "an error with " + cause);
}

void check_terms() {
  expect_optimum(Problem::from_terms({}), {}, 0);
  Problem::Terms terms{{{1, 0, 0, 1, -2}}, {{0, 1, 1, 0, 2, 2, -4}}, {{9, 9, 0}}};
  const Problem::Matrix dense{{1, 2, kInfinity}, {1, 0, kInfinity}, {kInfinity, kInfinity, 1}};
  expect_optimum(Problem::from_terms(dense, terms), {1, 0, 2}, -2);
  const std::vector<Problem::Candidate> listed{{2, 2, 1}, {0, 1, 5}, {1, 0, 1}, {0, 1, -3}};
  expect_optimum(Problem::from_terms(3, 3, listed, terms), {1, 0, 2}, -2);
  terms.triples.clear();
  expect_optimum(Problem::from_terms(3, 3, listed, terms), {1, 0, ugm::kUnmatched}, 1);
  expect_optimum(Problem::from_qap({{0, 3}, {1, 0}}, {{0, 5}, {2, 0}}), {1, 0}, 11);

  expect_error("unary[1] must have 2", [] { Problem::from_terms({{1, 2}, {3}}); });
  expect_error("NaN in unary[0, 1]", [] { Problem::from_terms({{1, std::nan("")}}); });
  expect_error("unmatched_cost must have 1", [&] { Problem::from_terms({{1, 2}}, terms); });
  expect_error("unary[0] has node 2", [&] { Problem::from_terms(2, 3, listed); });
  expect_error("cannot be -1 x 3", [] { Problem::from_terms(-1, 3, {}); });
  expect_error("too large", [] { Problem::from_terms(1 << 30, 3, {}); });
  terms.pairs[0].t = 3;
  expect_error("pairs[0, 3] is 3", [&] { Problem::from_terms(dense, terms); });
  expect_error("distance must have 1 rows", [&] { Problem::from_qap({{1}}, dense); });
  expect_error<ugm::Infeasible>("infeasible", [] { solve(Problem::from_terms({{kInfinity}})); });
}

void check_options() {
  const Problem problem = Problem::from_terms({{4, 1}, {2, 6}});
  Options fixing;
  fixing.fixed = {{1, 1}, {0, 0}};
  fixing.threads = 2;
  expect_optimum(problem, {0, 1}, 10, fixing);
  const auto refused = [&](const char* cause, auto Options::* field, auto value) {
    Options options;
    options.*field = value;
    expect_error(cause, [&] { solve(problem, options); });
  };
  using Fixed = std::vector<std::pair<int, int>>;
  refused("time_limit", &Options::time_limit, std::nan(""));
  refused("max_iterations", &Options::max_iterations, -1);
  refused("tolerance", &Options::tolerance, 2);
  refused("threads", &Options::threads, 0);
  refused("cutoff", &Options::cutoff, std::nan(""));
  refused("abacus", &Options::kernels, "abacus");
  refused("initial must have 2", &Options::initial, Labeling{0});
  refused("initial gives node 1 label 2", &Options::initial, Labeling{0, 2});
  refused("node 2 of 2", &Options::fixed, Fixed{{2, 0}});
  refused("node 0 twice", &Options::fixed, Fixed{{0, 0}, {0, 1}});
  expect_error("node 0 label -2", [&] { problem.energy({-2, 0}); });
}

void check_files(const std::filesystem::path& presolve) {
  const std::string path = (presolve / "library_check.dd").string();
  const auto read = [&](const char* text) {
    std::ofstream(path, std::ios::binary) << text;
    return Problem::read(path);
  };
  expect_optimum(read("\xEF\xBB\xBFp 2 2 2 1\r\na 0 0 1 1\r\na 1 1 0 1\r\ne 0 1 -5 "), {1, 0}, -3);
  expect_error("no line break", [&] { read("p 1 1 1 0\na 0 0 0 -12"); });
  expect_optimum(read("p 1 1 1 0\na 0 0 0 -1.25e-1\n"), {0}, -0.125);
  expect_error("'0x10' is not a number", [&] { read("p 1 1 1 0\na 0 0 0 0x10"); });
  expect_error("'1e999' is not a number", [&] { read("p 1 1 1 0\na 0 0 0 1e999"); });
  expect_error(path + ": line 2", [&] { read("p 2 2 1 0\na 0 7 1 1\n"); });
  expect_error("3 pairs of graphs",
               [&] { read("gm 0 1\np 1 1 0 0\ngm 0 2\np 1 1 0 0\ngm 1 2\np 1 1 0 0\n"); });
  std::filesystem::remove(path);
  expect_error<std::runtime_error>("cannot read " + path, [&] { Problem::read(path); });
  expect_error<std::runtime_error>("cannot read", [&] { Problem::read(presolve.string()); });
}

}  // namespace

int main() {
  std::setlocale(LC_ALL, "");  // .ci/long names a locale with a decimal comma
  check_terms();
  check_options();
  check_files(std::filesystem::current_path());
  std::puts("the library's checks passed");
}
