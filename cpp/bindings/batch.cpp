// A batch stays on this side from reading to answering, so a small problem costs no Python.
#include <deque>
#include <map>

#include "bindings/answers.hpp"
#include "bindings/python_calls.hpp"
#include "bindings/small.hpp"
#include "model/packed_problems.hpp"
#include "solve/solve.hpp"

namespace ugm {
namespace {

// The arrays of `PackedProblems`, after a row of its `Shape` for each item. The package has checked
// that their sizes agree.
using Packed = std::tuple<Array<Index>, Array<double>, Array<double>, Array<Index>, Array<Index>,
                          std::optional<Array<double>>>;

// Calls visit(problems, shape, place) for each item.
template <class Visit>
void each_item(const Packed& packed, Visit visit) {
  const auto& [shapes, nodes, edges, edges1, edges2, prices] = packed;
  const PackedProblems problems{nodes.data(),
                                edges.data(),
                                edges1.data(),
                                edges2.data(),
                                prices ? prices->data() : nullptr,
                                prices ? prices->size() : -1};
  PackedProblems::Place place;
  for (const Index *row = shapes.data(), *end = row + shapes.size(); row != end; row += 6) {
    const PackedProblems::Shape shape{row[0], row[1], row[2], row[3], row[4], row[5]};
    visit(problems, shape, place);
    place.skip(shape);
  }
}

class Batch {
 public:
  std::size_t size() const { return jobs_.size(); }

  // A model, or None to keep its place.
  void add(const py::object& model, double reading) {
    jobs_.push_back({model.cast<const Model*>(), reading});
    held_.push_back(model);
  }

  // Adds problems and small valid matrices. Returns a list of the first other item, if there is
  // one.
  py::list take(const py::iterator& items, py::handle problem) {
    static const py::handle field = interned("_model");
    py::list rest;
    while (const auto item = py::reinterpret_steal<py::object>(PyIter_Next(items.ptr()))) {
      if (py::type::handle_of(item).is(problem)) {
        add(item.attr(field), 0);
      } else if (!add_matrix(item)) {
        rest.append(item);
        return rest;
      }
      if (PyErr_CheckSignals() != 0) break;
    }
    if (PyErr_Occurred()) throw py::error_already_set();
    return rest;
  }

  void add_packed(const Packed& packed) {
    const Building building;
    each_item(packed, [&](const PackedProblems& problems, const auto& shape, const auto& place) {
      try {
        keep(problems.model(shape, place));
      } catch (const std::invalid_argument& error) {
        reject(error.what(), " (in item ", size(), ")");
      }
    });
  }

  Model model(std::size_t k) const { return *jobs_.at(k).model; }

  // Each that occurs, with the first item that has it.
  std::map<std::pair<int, int>, std::size_t> shapes() const {
    std::map<std::pair<int, int>, std::size_t> first;
    for (std::size_t k = 0; k < size(); ++k)
      if (const Model* own = jobs_[k].model) first.try_emplace({own->nodes, own->labels}, k);
    return first;
  }

  // Returns the exception that stopped it, or None. Errors count the items from `first`.
  py::object solve(Options options, const py::object& callback, const py::object& report,
                   int threads, bool main_thread, std::size_t first) {
    PythonCalls calls;
    options.callback = calls.callback(callback);
    {
      const py::gil_scoped_release unlock;
      solve_all(jobs_, options, threads, calls.watch(main_thread, report));
    }
    for (std::size_t k = 0; k < size() && calls.exception.is_none(); ++k) {
      try {
        if (jobs_[k].error) std::rethrow_exception(jobs_[k].error);
      } catch (const Infeasible& error) {
        throw Infeasible(text(error.why, " (in problems[", first + k, "])"));
      } catch (const std::invalid_argument& error) {
        reject(error.what(), " (in problems[", first + k, "])");
      }
    }
    return calls.exception;
  }

  // Puts those that there are in their places.
  void fill(py::list results, py::handle result, py::handle stats) const {
    Answers answers(result, stats);
    for (std::size_t k = 0; k < size(); ++k)
      if (jobs_[k].result) results[k] = answers.of(*jobs_[k].result, *jobs_[k].model);
  }

  // All labelings in a row, and their energies.
  py::tuple matchings() const {
    Labeling labels;
    std::vector<double> energies;
    for (const Job& job : jobs_) {
      const Result& result = job.result.value();
      labels.insert(labels.end(), result.labels.begin(), result.labels.end());
      energies.push_back(result.energy);
    }
    return py::make_tuple(to_field(labels), to_field(energies));
  }

 private:
  bool add_matrix(py::handle item) {
    const std::optional<Array<double>> costs = small_array<double>(item, 2);
    if (!costs || costs->size() > kMostUnheededCosts) return false;
    try {
      keep(dense_unary("", costs->data(), costs->shape(0), costs->shape(1), {}).finish());
    } catch (const std::invalid_argument&) {
      return false;
    }
    return true;
  }

  void keep(Model model) { jobs_.push_back({&own_.emplace_back(std::move(model))}); }

  static constexpr py::ssize_t kMostUnheededCosts = 1 << 14;  // no clock notices their reading

  std::vector<Job> jobs_;
  std::deque<Model> own_;
  std::vector<py::object> held_;
};

Array<double> zeros(py::ssize_t size) {
  Array<double> array(size);
  std::fill_n(array.mutable_data(), size, 0.0);
  return array;
}

// Which node costs and edge costs the labelings pay, and how often they pay each price.
py::tuple paid(const Packed& packed, const Array<Index>& labelings) {
  const auto& prices = std::get<5>(packed);
  Array<double> nodes = zeros(std::get<1>(packed).size()),
                edges = zeros(std::get<2>(packed).size());
  Array<double> unmatched = zeros(prices ? prices->size() : 0);
  const Index* labels = labelings.data();
  each_item(packed, [&](const PackedProblems& problems, const auto& shape, const auto& place) {
    problems.mark_paid(shape, place, std::exchange(labels, labels + shape.nodes),
                       nodes.mutable_data(), edges.mutable_data(), unmatched.mutable_data());
  });
  return py::make_tuple(nodes, edges, unmatched);
}

}  // namespace

void bind_batch(py::module_& module) {
  py::class_<Batch>(module, "Batch")
      .def(py::init<>())
      .def("__len__", &Batch::size)
      .def("add", &Batch::add)
      .def("take", &Batch::take)
      .def("add_packed", &Batch::add_packed)
      .def("model", &Batch::model)
      .def("shapes", &Batch::shapes)
      .def("solve", &Batch::solve)
      .def("fill", &Batch::fill)
      .def("matchings", &Batch::matchings);
  module.def("paid", paid);
}

}  // namespace ugm
