// The loops over the nodes and edges of users' graphs, which are Python objects. In Python they
// would take far longer than the search for a small edit distance.
#include "bindings/objects.hpp"

namespace ugm {
namespace {

// Of an entry of a dictionary, or null.
py::handle entry(py::handle dictionary, py::handle key) {
  PyObject* const found = PyDict_GetItemWithError(dictionary.ptr(), key.ptr());
  if (!found && PyErr_Occurred()) throw py::error_already_set();
  return found;
}

void enter(py::handle dictionary, py::handle key, py::handle value) {
  if (PyDict_SetItem(dictionary.ptr(), key.ptr(), value.ptr()) != 0) throw py::error_already_set();
}

// The key's number. A new one gets the next.
py::object number_of(py::handle key, const py::dict& numbers) {
  if (const py::handle known = entry(numbers, key))
    return py::reinterpret_borrow<py::object>(known);
  const py::int_ next(numbers.size());
  enter(numbers, key, next);
  return next;
}

py::list numbered(const py::list& keys, const py::dict& numbers) {
  py::list found;
  for (const py::handle key : keys) found.append(number_of(key, numbers));
  return found;
}

// Calls visit(first, second) for each of NetworkX's rows of two.
template <class Visit>
void each_row(const py::iterable& rows, Visit visit) {
  for (const py::handle item : rows) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    const py::tuple row = py::reinterpret_borrow<py::object>(item);
    visit(py::object(row[0]), py::object(row[1]));
  }
}

// From the rows of (node, attributes) and of (node, neighbours) of a graph without parallel edges:
// the nodes' names and attributes, the edges' in NetworkX's order, each node's position, and the
// bundles of `_graphs.graph.Graph`.
py::tuple read_adjacency(const py::iterable& nodes, const py::iterable& adjacency, bool directed) {
  py::list node_names, node_attributes, edge_names, edge_attributes;
  py::dict number, bundles;
  each_row(nodes, [&](const py::object& node, const py::object& attributes) {
    number_of(node, number);
    node_names.append(node), node_attributes.append(attributes);
  });
  std::vector<char> done(number.size());
  const auto position = [&](py::handle node) {
    const py::handle found = entry(number, node);
    if (!found) throw py::value_error("the graph has an edge at a node that it does not list");
    return std::pair(found, PyLong_AsSize_t(found.ptr()));
  };
  each_row(adjacency, [&](const py::object& node, const py::object& neighbours) {
    const auto [from, i] = position(node);
    for (const auto& [other, attributes] : py::dict(neighbours)) {
      const auto [to, j] = position(other);
      if (!directed && done[j]) continue;
      enter(bundles, directed || i <= j ? tuple_of(from, to) : tuple_of(to, from),
            tuple_of(py::int_(edge_names.size())));
      edge_names.append(tuple_of(node, other)), edge_attributes.append(attributes);
    }
    done[i] = true;
  });
  return tuple_of(node_names, node_attributes, edge_names, edge_attributes, number, bundles);
}

// For each item a tuple of its attributes `names`, if all of those are strings or integers.
py::object simple_keys(const py::list& items, const py::tuple& names) {
  py::list keys;
  for (const py::handle item : items) {
    py::tuple key(names.size());
    py::ssize_t place = 0;
    for (const py::handle name : names) {
      const py::handle value = PyDict_CheckExact(item.ptr()) ? entry(item, name) : py::handle();
      if (!value || !(PyUnicode_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr())))
        return py::none();
      PyTuple_SET_ITEM(key.ptr(), place++, value.inc_ref().ptr());
    }
    keys.append(key);
  }
  return std::move(keys);
}

// The number of each item's key. The first item with a new one is added to `examples`.
py::list kinds_of(const py::list& keys, const py::dict& numbers, py::list examples,
                  py::handle example, py::handle part, py::handle graph, const py::list& names,
                  const py::list& attributes) {
  py::list kinds;
  for (const py::handle key : keys) {
    const std::size_t k = kinds.size(), known = numbers.size();
    kinds.append(number_of(key, numbers));
    if (numbers.size() > known)
      examples.append(
          named_tuple(example, part, py::object(names[k]), graph, py::object(attributes[k])));
  }
  return kinds;
}

// Fills a table with 0 where the row's value equals the column's, and else with `unlike`.
void price_unlike(const py::list& rows, const py::list& columns, double unlike,
                  py::array_t<double> table) {
  const py::dict numbers;
  std::vector<long> codes;
  codes.reserve(rows.size() + columns.size());
  for (const py::list* side : {&columns, &rows})
    for (const py::handle value : *side)
      codes.push_back(PyLong_AsLong(number_of(value, numbers).ptr()));
  auto cost = table.mutable_unchecked<2>();
  const Pace pace(heed);
  for (py::ssize_t a = 0, width = cost.shape(1); a < cost.shape(0); ++a) {
    Pace::spend(2 * width);
    const long own = codes.at(width + a);
    for (py::ssize_t b = 0; b < width; ++b) cost(a, b) = own == codes[b] ? 0 : unlike;
  }
}

// The deletions, substitutions and insertions of nodes or of edges, as `Edit`s. Item k of the first
// graph becomes item kept[k] of the second, or none if that is negative.
py::tuple list_items(py::handle edit, py::handle part, const std::vector<int>& kept,
                     const py::tuple& tables, const py::list& names1,
                     const std::vector<int>& kinds1, const py::list& names2,
                     const std::vector<int>& kinds2) {
  const Array<double> remove(tables[0]), insert(tables[1]), substitute(tables[2]);
  static const py::handle actions[] = {interned("delete"), interned("substitute"),
                                       interned("insert")};
  py::list edits[3];
  const auto add = [&](int action, const py::object& source, const py::object& target,
                       double cost) {
    edits[action].append(
        named_tuple(edit, actions[action], part, source, target, py::float_(cost)));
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
  return tuple_of(edits[0], edits[1], edits[2]);
}

}  // namespace

void bind_graph_items(py::module_& module) {
  module.def("read_adjacency", read_adjacency);
  module.def("simple_keys", simple_keys);
  module.def("numbered", numbered);
  module.def("kinds_of", kinds_of);
  module.def("price_unlike", price_unlike);
  module.def("edits", list_items);
}

}  // namespace ugm
