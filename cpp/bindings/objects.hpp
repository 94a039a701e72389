// Makes Python objects straight through the C interface, for loops that make many.
#pragma once

#include "bindings/bindings.hpp"

namespace ugm {

// Takes over a new reference, or throws what its maker has raised.
inline py::object owned(PyObject* made) {
  if (!made) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(made);
}

// For a static variable: it lives as long as the process.
inline py::handle interned(const char* text) {
  return owned(PyUnicode_InternFromString(text)).release();
}

template <class... Items>
py::tuple tuple_of(const Items&... items) {
  return owned(PyTuple_Pack(sizeof...(items), items.ptr()...));
}

template <class... Items>
py::object named_tuple(py::handle type, const Items&... items) {
  return owned(PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(type.ptr()),
                                   tuple_of(tuple_of(items...)).ptr(), nullptr));
}

}  // namespace ugm
