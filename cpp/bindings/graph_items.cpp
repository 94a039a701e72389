// The loops over the nodes and edges of users' graphs, which are Python objects. In Python they
// would take far longer than the search for a small edit distance.
#include "bindings/bindings.hpp"

namespace ugm {
namespace {

// Of an entry of a dictionary, or null.
py::handle entry(py::handle dictionary, py::handle key) {
  PyObject* const found = PyDict_GetItemWithError(dictionary.ptr(), key.ptr());
  if (!found && PyErr_Occurred()) throw py::error_already_set();
  return found;
}

// From NetworkX's rows of (node, attributes) and of (node, neighbours), for a graph without
// parallel edges: the nodes' names and attributes, the edges' in NetworkX's order, each node's
// position, and the bundles of `_graphs.graph.Graph`.
py::tuple read_adjacency(const py::iterable& nodes, const py::iterable& adjacency, bool directed) {
  py::list node_names, node_attributes, edge_names, edge_attributes;
  py::dict number, bundles;
  std::size_t count = 0;
  for (const py::handle item : nodes) {
    const auto row = item.cast<py::tuple>();
    number[row[0]] = count++;
    node_names.append(row[0]), node_attributes.append(row[1]);
  }
  std::vector<char> done(count);
  std::size_t edges = 0;
  for (const py::handle item : adjacency) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    const auto row = item.cast<py::tuple>();
    const py::object node = row[0], from = number[node];
    const auto i = from.cast<std::size_t>();
    for (const auto& [other, attributes] : py::dict(py::object(row[1]))) {
      const py::object to = number[other];
      const auto j = to.cast<std::size_t>();
      if (!directed && done[j]) continue;
      edge_names.append(py::make_tuple(node, other)), edge_attributes.append(attributes);
      bundles[directed || i <= j ? py::make_tuple(from, to) : py::make_tuple(to, from)] =
          py::make_tuple(edges++);
    }
    done[i] = true;
  }
  return py::make_tuple(node_names, node_attributes, edge_names, edge_attributes, number, bundles);
}

// For each item a tuple of its attributes `names`, if all of those are strings or integers.
py::object simple_keys(const py::list& items, const py::tuple& names) {
  py::list keys(items.size());
  std::size_t k = 0;
  for (const py::handle item : items) {
    py::tuple key(names.size());
    std::size_t place = 0;
    for (const py::handle name : names) {
      const py::handle value = PyDict_CheckExact(item.ptr()) ? entry(item, name) : py::handle();
      if (!value || !(PyUnicode_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr())))
        return py::none();
      key[place++] = value;
    }
    keys[k++] = std::move(key);
  }
  return std::move(keys);
}

// The number of each key. New ones get the next numbers.
py::list numbered(const py::list& keys, const py::dict& numbers) {
  py::list found;
  for (const py::handle key : keys) {
    py::object number = py::reinterpret_borrow<py::object>(entry(numbers, key));
    if (!number) numbers[key] = number = py::int_(numbers.size());
    found.append(number);
  }
  return found;
}

// The deletions, substitutions and insertions of nodes or of edges, as `Edit`s. Item k of the first
// graph becomes item kept[k] of the second, or none if that is negative.
py::tuple list_items(py::handle edit, py::handle part, const std::vector<int>& kept,
                     const std::tuple<Array<double>, Array<double>, Array<double>>& tables,
                     const py::list& names1, const std::vector<int>& kinds1, const py::list& names2,
                     const std::vector<int>& kinds2) {
  const auto& [remove, insert, substitute] = tables;
  const py::str actions[] = {"delete", "substitute", "insert"};
  py::list edits[3];
  const auto add = [&](int action, const py::object& source, const py::object& target,
                       double cost) {
    const py::tuple fields =
        py::make_tuple(py::make_tuple(actions[action], part, source, target, cost));
    PyObject* const made =
        PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(edit.ptr()), fields.ptr(), nullptr);
    if (!made) throw py::error_already_set();
    edits[action].append(py::reinterpret_steal<py::object>(made));
  };
  std::vector<char> taken(kinds2.size());
  for (std::size_t k = 0; k < kinds1.size(); ++k) {
    if (const int other = kept.at(k); other < 0) {
      add(0, names1[k], py::none(), remove.at(kinds1[k]));
    } else {
      taken.at(other) = true;
      if (const double cost = substitute.at(kinds1[k], kinds2[other]); cost != 0)
        add(1, names1[k], names2[other], cost);
    }
  }
  for (std::size_t k = 0; k < kinds2.size(); ++k)
    if (!taken[k]) add(2, py::none(), names2[k], insert.at(kinds2[k]));
  return py::make_tuple(edits[0], edits[1], edits[2]);
}

}  // namespace

void bind_graph_items(py::module_& module) {
  module.def("read_adjacency", read_adjacency);
  module.def("simple_keys", simple_keys);
  module.def("numbered", numbered);
  module.def("edits", list_items);
}

}  // namespace ugm
