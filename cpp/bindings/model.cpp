#include "bindings/bindings.hpp"
#include "io/dd_reader.hpp"
#include "model/arrays.hpp"
#include "model/transform.hpp"

namespace ugm {
namespace {

using Reals = const Array<double>&;
using Indices = const Array<Index>&;
using Unlocked = py::call_guard<Building>;

py::handle heed_function;  // lives as long as the module, which holds it

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  constexpr std::size_t kPiece = 1 << 16;
  Array<T> array(static_cast<py::ssize_t>(values.size()));
  const Pace pace(heed);
  for (std::size_t k = 0; k < values.size(); k += kPiece) {
    const std::size_t count = std::min(kPiece, values.size() - k);
    std::copy_n(values.data() + k, count, array.mutable_data() + k);
    Pace::spend(static_cast<Work>(count * sizeof(T)));
  }
  return array;
}

template <int N>
py::tuple terms(const Model& model, const TermSet<N>& set) {
  const auto count = static_cast<py::ssize_t>(set.terms.size());
  Array<Index> rows({count, py::ssize_t{2 * N}});
  Array<double> costs(count);
  const Pace pace(heed);
  write_terms(model, set, rows.mutable_data(), costs.mutable_data());
  return py::make_tuple(rows, costs);
}

// A matrix's name and entries, with their rows and columns if it is sparse.
using Given = std::tuple<std::string, Array<double>, std::optional<Array<Index>>>;

std::vector<Entries> entries_of(const std::vector<Given>& matrices, double sign) {
  std::vector<Entries> all;
  for (const auto& [name, values, places] : matrices) {
    all.push_back({name, values.data()});
    if (places)
      all.back() = {name, values.data(), places->data(), places->data() + values.size(),
                    values.size()};
    all.back().sign = sign;
  }
  return all;
}

// Each layer's entries, with their rows and columns.
py::list layers_of(const Network& network) {
  py::list layers;
  const Pace pace(heed);
  for (int layer = 0; layer < network.layers; ++layer) {
    std::vector<double> values;
    std::vector<int> rows, columns;
    network.each_entry(layer, [&](int i, int j, double entry) {
      Pace::step(values.size(), 30);
      paced_push(values, entry), paced_push(rows, i), paced_push(columns, j);
    });
    layers.append(py::make_tuple(to_array(values), to_array(rows), to_array(columns)));
  }
  return layers;
}

void bind_builder(py::module_& module) {
  py::class_<Builder>(module, "Builder")
      .def_static(
          "dense",
          [](const std::string& name, Reals cost, UnmatchedCosts unmatched) {
            return dense_unary(name.c_str(), cost.data(), cost.shape(0), cost.shape(1),
                               std::move(unmatched));
          },
          Unlocked())
      .def_static(
          "sparse",
          [](const std::string& name, Indices first, Indices label, Reals cost, Index labels,
             UnmatchedCosts unmatched) {
            return sparse_unary(name.c_str(), first.data(), label.data(), cost.data(),
                                first.size() - 1, labels, std::move(unmatched));
          },
          Unlocked())
      .def_property_readonly(
          "shape", [](const Builder& b) { return std::pair(b.model().nodes, b.model().labels); })
      .def(
          "add_tables",
          [](Builder& b, Indices edges, Reals tables) {
            add_tables(b, edges.data(), tables.data(), edges.shape(0));
          },
          Unlocked())
      .def(
          "add_pairs",
          [](Builder& b, Indices rows, Reals costs) {
            add_pairs(b, rows.data(), costs.data(), costs.size());
          },
          Unlocked())
      .def(
          "add_triples",
          [](Builder& b, Indices rows, Reals costs) {
            add_triples(b, rows.data(), costs.data(), costs.size());
          },
          Unlocked())
      .def(
          "add_edge_costs",
          [](Builder& b, Indices edges1, Indices edges2, Reals costs) {
            add_edge_costs(b, edges1.data(), edges1.shape(0), edges2.data(), edges2.shape(0),
                           costs.data());
          },
          Unlocked())
      .def(
          "add_tensor",
          [](Builder& b, const std::string& name, Reals tensor) {
            add_tensor(b, name.c_str(), tensor.data());
          },
          Unlocked())
      .def("finish", &Builder::finish, Unlocked());
}

}  // namespace

void heed() {
  const py::gil_scoped_acquire lock;
  if (heed_function) heed_function();
}

void bind_model(py::module_& module) {
  module.def("set_heed", [scope = py::handle(module)](const py::function& function) {
    scope.attr("_heed") = function;
    heed_function = function;
  });
  py::class_<Model>(module, "Model")
      .def_static(
          "qap",
          [](Reals flow, Reals distance) {
            return qap_model(flow.data(), distance.data(), flow.shape(0));
          },
          Unlocked())
      .def_static(
          "networks",
          [](std::pair<Index, Index> shape, Builder* unary, const std::vector<Given>& flows,
             const std::vector<Given>& distances, double sign, int score,
             UnmatchedCosts unmatched) {
            const std::vector<Entries> own = entries_of(flows, sign),
                                       other = entries_of(distances, 1);
            if (unary) return networks_model(*unary, own, other, static_cast<Score>(score));
            check_unmatched(unmatched);
            return networks_model(shape.first, shape.second, own, other, static_cast<Score>(score),
                                  std::move(unmatched));
          },
          py::arg(), py::arg(), py::arg(), py::arg(), py::arg("sign") = 1.0, py::arg("score") = 0,
          py::arg("unmatched") = py::none(), Unlocked())
      .def_property_readonly("shape", [](const Model& m) { return std::pair(m.nodes, m.labels); })
      .def_property_readonly("sizes",
                             [](const Model& m) {
                               return std::tuple(m.label.size(), m.pairs.terms.size(),
                                                 m.triples.terms.size());
                             })
      .def_property_readonly("has_networks", [](const Model& m) { return m.networks != nullptr; })
      .def_property_readonly("score",
                             [](const Model& m) { return static_cast<int>(m.networks->score); })
      .def_readonly("is_implicit", &Model::implicit)
      .def("layers",
           [](const Model& m) {
             return py::make_tuple(layers_of(m.networks->flow), layers_of(m.networks->distance));
           })
      .def("energy",
           [](const Model& m, const Labeling& labels) {
             const Pace pace(heed);
             return m.energy(labels).value();
           })
      .def("candidates",
           [](const Model& m) {
             return py::make_tuple(to_array(m.first), to_array(m.label), to_array(m.cost));
           })
      .def("unmatched",
           [](const Model& m) -> std::optional<Array<double>> {
             if (!m.has_unmatched_costs()) return std::nullopt;
             return to_array(m.unmatched);
           })
      .def("pairs", [](const Model& m) { return terms(m, m.pairs); })
      .def("triples", [](const Model& m) { return terms(m, m.triples); })
      .def("matrices",
           [](const Model& m) -> std::optional<py::tuple> {
             if (!is_plain(m) || m.networks->score != Score::kProduct) return std::nullopt;
             check_size(m.nodes, m.nodes, Index{m.nodes} * m.nodes);
             const std::vector<py::ssize_t> shape{m.nodes, m.nodes};
             const Pace pace(heed);
             return py::make_tuple(to_array(m.networks->flow.dense(0)).reshape(shape),
                                   to_array(m.networks->distance.dense(0)).reshape(shape));
           })
      .def(
          "expanded",
          [](const Model& m) {
            Work reported = 0;
            Budget unlimited(kInfinity, kEndless, [&] {
              Pace::spend(unlimited.spent() - std::exchange(reported, unlimited.spent()));
            });
            return exported(m, unlimited);
          },
          Unlocked());
  bind_builder(module);
  module.def("check_size", check_size);
  py::class_<DdReader>(module, "DdReader")
      .def(py::init<>())
      .def_property_readonly("shape", &DdReader::shape)
      .def("feed", &DdReader::feed, Unlocked())
      .def("finish", &DdReader::finish, Unlocked());
}

}  // namespace ugm
