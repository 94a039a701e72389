// Makes the package's `Result`s from their fields, as `Answer._of` does for a single one.
#pragma once

#include "bindings/objects.hpp"
#include "bindings/records.hpp"

namespace ugm {

// Those of one batch. They share the names and the shape that they have in common.
class Answers {
 public:
  Answers(py::handle result, py::handle stats) : result_(result), stats_(stats) {}

  py::object of(const Result& result, const Model& model) {
    static const py::handle name = interned("shape");
    py::object answer = filled(result_, result);
    set(answer, name, shared(shape_, {model.nodes, model.labels}));
    return answer;
  }

 private:
  template <class T>
  using Last = std::pair<T, py::object>;

  template <class T>
  static py::object shared(Last<T>& last, const T& value) {
    if (!last.second || !(last.first == value)) last = {value, py::cast(value)};
    return last.second;
  }

  template <class T>
  py::object filled(py::handle type, const T& record) {
    py::object answer = owned(PyBaseObject_Type.tp_new(reinterpret_cast<PyTypeObject*>(type.ptr()),
                                                       no_arguments_.ptr(), nullptr));
    Record<T>::each(record,
                    [&](py::handle name, const auto& own) { set(answer, name, field(own)); });
    return answer;
  }

  py::object field(const Stats& stats) { return filled(stats_, stats); }
  py::object field(const Labeling& labels) { return frozen(to_field(labels)); }
  py::object field(const std::vector<Progress>& rows) { return frozen(to_field(rows)); }
  py::object field(const Status& status) { return shared(status_, status); }
  py::object field(const std::string& name) { return shared(name_, name); }
  py::object field(const std::vector<std::pair<std::string, double>>& named) {
    py::dict values;
    for (const auto& [name, value] : named) values[field(name)] = value;
    return std::move(values);
  }
  template <class T>
  py::object field(const T& value) {
    return to_field(value);
  }

  static py::object frozen(py::object array) {
    static const py::handle name = interned("setflags");
    owned(PyObject_CallMethodOneArg(array.ptr(), name.ptr(), Py_False));
    return array;
  }

  // Past the frozen class's own refusal.
  static void set(py::handle answer, py::handle name, const py::object& value) {
    if (PyObject_GenericSetAttr(answer.ptr(), name.ptr(), value.ptr()) != 0)
      throw py::error_already_set();
  }

  py::handle result_, stats_;
  py::tuple no_arguments_;
  Last<std::pair<int, int>> shape_;
  Last<Status> status_;
  Last<std::string> name_;
};

}  // namespace ugm
