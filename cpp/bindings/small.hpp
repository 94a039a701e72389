// Small NumPy arrays that need no care are converted here, since doing it in Python would take
// longer than solving them. Anything else, and every error, is left to the package.
#pragma once

#include "bindings/bindings.hpp"

namespace ugm {

// By rows and as a T, if it is a small plain array of so many dimensions whose entries fit the
// type.
template <class T>
std::optional<Array<T>> small_array(py::handle value, py::ssize_t dimensions) {
  constexpr py::ssize_t kMostEntries = 1 << 20;  // they are converted within milliseconds
  static const PyTypeObject* const plain = Py_TYPE(py::array().ptr());  // no mask, no subclass
  if (Py_TYPE(value.ptr()) != plain) return std::nullopt;
  const auto array = py::reinterpret_borrow<py::array>(value);
  if (array.ndim() != dimensions || array.size() > kMostEntries) return std::nullopt;
  const char kind = array.dtype().kind();
  const bool real = kind == 'f' || kind == 'u' || kind == 'b';
  if (kind != 'i' && !(real && std::is_floating_point_v<T>)) return std::nullopt;
  Array<T> converted(array);
  if (reinterpret_cast<std::uintptr_t>(converted.data()) % alignof(T) != 0) return std::nullopt;
  return converted;
}

}  // namespace ugm
