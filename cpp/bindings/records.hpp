// The structs that cross to Python do so as dictionaries, with their fields by name.
#pragma once

#include "bindings/bindings.hpp"
#include "solve/alternatives.hpp"
#include "solve/workers.hpp"

namespace ugm {

// The Python objects that a search calls, each of which may be None.
struct Hooks {
  py::object callback, save, workers;
  bool main_thread;
};

template <class T>
struct Record;  // has each(record, visit), which calls visit(name, field)

// Each name is made once, and lives as long as the process.
#define UGM_FIELD(name)                                                 \
  visit(                                                                \
      [] {                                                              \
        static PyObject* const key = PyUnicode_InternFromString(#name); \
        return py::handle(key);                                         \
      }(),                                                              \
      record.name)
#define UGM_RECORD(Type, ...)                     \
  template <>                                     \
  struct Record<Type> {                           \
    template <class Self, class Visit>            \
    static void each(Self& record, Visit visit) { \
      __VA_ARGS__;                                \
    }                                             \
  }

UGM_RECORD(Options, UGM_FIELD(method), UGM_FIELD(tighten), UGM_FIELD(branch), UGM_FIELD(time_limit),
           UGM_FIELD(max_iterations), UGM_FIELD(tolerance), UGM_FIELD(initial), UGM_FIELD(fixed),
           UGM_FIELD(forbidden), UGM_FIELD(matches), UGM_FIELD(cutoff), UGM_FIELD(seed),
           UGM_FIELD(kernels), UGM_FIELD(threads), UGM_FIELD(resume), UGM_FIELD(turn));
UGM_RECORD(Hooks, UGM_FIELD(callback), UGM_FIELD(save), UGM_FIELD(workers), UGM_FIELD(main_thread));
UGM_RECORD(Subproblem, UGM_FIELD(taken), UGM_FIELD(banned), UGM_FIELD(bound), UGM_FIELD(symmetric));
UGM_RECORD(SavedSearch, UGM_FIELD(problem), UGM_FIELD(incumbent), UGM_FIELD(open),
           UGM_FIELD(closed), UGM_FIELD(engine), UGM_FIELD(work));
UGM_RECORD(Stats, UGM_FIELD(engines), UGM_FIELD(subproblems), UGM_FIELD(work),
           UGM_FIELD(matching_by), UGM_FIELD(bound_by), UGM_FIELD(proof_seconds));
UGM_RECORD(Workers::Report, UGM_FIELD(share), UGM_FIELD(left), UGM_FIELD(iterations),
           UGM_FIELD(stats));
UGM_RECORD(Result, UGM_FIELD(labels), UGM_FIELD(energy), UGM_FIELD(lower_bound), UGM_FIELD(status),
           UGM_FIELD(iterations), UGM_FIELD(seconds), UGM_FIELD(history), UGM_FIELD(stats));
UGM_RECORD(Matchings, UGM_FIELD(labels), UGM_FIELD(energies), UGM_FIELD(lower_bound),
           UGM_FIELD(status), UGM_FIELD(stats));
UGM_RECORD(Margins, UGM_FIELD(labels), UGM_FIELD(energy), UGM_FIELD(lower), UGM_FIELD(upper),
           UGM_FIELD(alternatives), UGM_FIELD(extra), UGM_FIELD(status), UGM_FIELD(stats));

template <class T>
inline constexpr std::array<const char*, 0> kNames{};
template <>
inline constexpr std::array kNames<Method>{"auto", "gm",        "amcf",
                                           "amp",  "two-sided", "semidefinite"};
template <>
inline constexpr std::array kNames<Status>{"optimal", "time_limit", "iteration_limit",
                                           "stalled", "stopped",    "cutoff"};

// An answer's long lists become arrays.
template <class T>
py::object to_field(const T& value) {
  return py::cast(value);
}
inline py::object to_field(const std::vector<std::pair<std::string, double>>& named) {
  py::dict values;
  for (const auto& [name, value] : named) values[py::str(name)] = value;
  return std::move(values);
}
inline py::object to_field(const Sum& bound) { return py::cast(bound.rounded_down()); }
inline py::object to_field(const std::vector<double>& values) {
  return Array<double>(static_cast<py::ssize_t>(values.size()), values.data());
}
inline py::object to_field(const std::vector<int>& values) {
  Array<std::int64_t> array(static_cast<py::ssize_t>(values.size()));
  std::copy(values.begin(), values.end(), array.mutable_data());
  return std::move(array);
}
inline py::object to_field(const std::vector<Labeling>& rows) {
  Array<std::int64_t> array({rows.size(), rows.empty() ? 0 : rows[0].size()});
  std::int64_t* cell = array.mutable_data();
  for (const Labeling& row : rows) cell = std::copy(row.begin(), row.end(), cell);
  return std::move(array);
}
inline py::object to_field(const std::vector<Progress>& rows) {
  Array<double> array({rows.size(), std::size_t{3}});
  double* cell = array.mutable_data();
  for (const Progress& row : rows)
    for (double value : {row.seconds, row.lower_bound, row.energy}) *cell++ = value;
  return std::move(array);
}

template <class T>
void from_field(py::handle given, T& value) {
  value = given.cast<T>();
}
inline void from_field(py::handle given, std::vector<std::pair<std::string, double>>& named) {
  for (const auto& [name, value] : given.cast<py::dict>())
    named.emplace_back(name.cast<std::string>(), value.cast<double>());
}

}  // namespace ugm

namespace pybind11::detail {

template <class T>
struct type_caster<T, std::void_t<decltype(sizeof(ugm::Record<T>))>> {
  PYBIND11_TYPE_CASTER(T, const_name("dict"));

  bool load(handle given, bool) {
    if (!isinstance<dict>(given)) return false;
    ugm::Record<T>::each(
        value, [&](auto name, auto& field) { ugm::from_field(object(given[name]), field); });
    return true;
  }

  static handle cast(const T& record, return_value_policy, handle) {
    dict fields;
    ugm::Record<T>::each(
        record, [&](auto name, const auto& field) { fields[name] = ugm::to_field(field); });
    return fields.release();
  }
};

template <class T>
struct caster_by_name {
  PYBIND11_TYPE_CASTER(T, const_name("str"));

  bool load(handle given, bool) {
    const auto& names = ugm::kNames<T>;
    const auto found = std::find(names.begin(), names.end(), given.cast<std::string>());
    value = static_cast<T>(found - names.begin());
    return found != names.end();
  }

  static handle cast(T value, return_value_policy, handle) {
    return str(ugm::kNames<T>[static_cast<int>(value)]).release();
  }
};

template <>
struct type_caster<ugm::Method> : caster_by_name<ugm::Method> {};
template <>
struct type_caster<ugm::Status> : caster_by_name<ugm::Status> {};

template <>
struct type_caster<ugm::Assignment> {
  PYBIND11_TYPE_CASTER(ugm::Assignment, const_name("tuple[int, int]"));

  bool load(handle given, bool) {
    std::tie(value.node, value.label) = given.cast<std::pair<int, int>>();
    return true;
  }

  static handle cast(ugm::Assignment value, return_value_policy, handle) {
    return make_tuple(value.node, value.label).release();
  }
};

}  // namespace pybind11::detail
