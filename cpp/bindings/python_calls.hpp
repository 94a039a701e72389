// Callbacks and Ctrl-C, for code that runs without the interpreter lock.
#pragma once

#include "bindings/bindings.hpp"
#include "core/out_of_memory.hpp"
#include "include/ugm/ugm.hpp"

namespace ugm {

// Runs Python code from a solve, which holds no interpreter lock. The first exception, Ctrl-C
// included, stops the solve and is kept for the caller, so that the best matching is not lost.
class PythonCalls {
 public:
  // Signals are only handled on the main thread; elsewhere, taking the lock would just contend.
  std::function<bool()> interrupted(bool main_thread) {
    return [this, main_thread] {
      return main_thread && guarded([] {
               if (PyErr_CheckSignals() != 0) throw py::error_already_set();
               return false;
             });
    };
  }

  // The same for a batch, which also tells `report`, unless that is None, how much is done.
  std::function<bool(std::size_t)> watch(bool main_thread, py::handle report) {
    return [this, report, signalled = interrupted(main_thread)](std::size_t done) {
      return signalled() || (!report.is_none() && guarded([&] {
               report(done);
               return false;
             }));
    };
  }

  std::function<bool(const Progress&)> callback(py::handle function) {
    if (function.is_none()) return {};
    return [this, function](const Progress& p) {
      return guarded(
          [&] { return function(p.seconds, p.lower_bound, p.energy, p.iterations).cast<bool>(); });
    };
  }

  // Runs a search without the lock. If memory runs out, this gives its best answer, and keeps a
  // MemoryError for the caller.
  template <class Search>
  auto unlocked(Search search) {
    try {
      const py::gil_scoped_release unlock;
      return search();
    } catch (OutOfMemory<decltype(search())>& error) {
      exception = py::handle(PyExc_MemoryError)(
          "the search ran out of memory; the best answer so far is this error's `result`");
      return std::move(error.best);
    }
  }

  py::object exception = py::none();

 private:
  template <class Call>
  bool guarded(Call call) {
    const py::gil_scoped_acquire lock;
    if (!exception.is_none()) return true;
    try {
      return call();
    } catch (const py::error_already_set& error) {
      if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
      exception = error.value();
      return true;
    }
  }
};

}  // namespace ugm
