// Callbacks and Ctrl-C, for code that runs without the interpreter lock.
#pragma once

#include <atomic>

#include "bindings/records.hpp"
#include "core/out_of_memory.hpp"

namespace ugm {

// Runs Python code from a solve, which holds no interpreter lock. The first exception, Ctrl-C
// included, stops the solve and is kept for the caller, so that the best matching is not lost.
class PythonCalls final : Workers {
 public:
  // The hooks must outlive the search.
  void attach(const Hooks& hooks, Options& options) {
    options.callback = callback(hooks.callback);
    options.interrupted = interrupted(hooks.main_thread);
    if (!(workers_ = hooks.workers).is_none()) options.workers = this;
    if (hooks.save.is_none()) return;
    options.save = [this, save = py::handle(hooks.save)](const SavedSearch& search) {
      attempt([&] { return save(search), false; });  // after Ctrl-C too
    };
  }

  // Signals are only handled on the main thread; elsewhere, taking the lock would just contend.
  std::function<bool()> interrupted(bool main_thread) {
    return [this, main_thread] {
      return failed_ || (main_thread && guarded([] {
                           if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                           return false;
                         }));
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
      return guarded([&] {
        return function(p.seconds, p.lower_bound, p.energy, p.iterations, p.proof_seconds)
            .cast<bool>();
      });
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
  void begin(const Model& model) override {
    guarded([&] {
      return workers_.attr("begin")(py::cast(model, py::return_value_policy::reference)), false;
    });
  }
  std::size_t capacity() override {
    std::size_t count = 0;
    guarded([&] { return count = workers_.attr("capacity").cast<std::size_t>(), false; });
    return count;
  }
  void submit(std::int64_t share, const Options& options) override {
    guarded([&] { return workers_.attr("submit")(share, options), false; });
  }
  std::optional<Report> wait() override {
    std::optional<Report> report;
    guarded([&] { return report = workers_.attr("wait")().cast<std::optional<Report>>(), false; });
    return report;
  }

  template <class Call>
  bool guarded(Call call) {
    return failed_ || attempt(call);
  }

  template <class Call>
  bool attempt(Call call) {
    const py::gil_scoped_acquire lock;
    try {
      return call();
    } catch (const py::error_already_set& error) {
      if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
      if (!failed_.exchange(true)) exception = error.value();
      return true;
    }
  }

  py::handle workers_;
  std::atomic<bool> failed_{false};
};

// Runs search(options) without the lock. Returns its answer, and the exception that stopped it or
// None.
template <class Search>
py::tuple hooked(Options options, const Hooks& hooks, Search search) {
  PythonCalls calls;
  calls.attach(hooks, options);
  const auto answer = calls.unlocked([&] { return search(options); });
  return py::make_tuple(answer, calls.exception);
}

}  // namespace ugm
