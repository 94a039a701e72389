// The best matching of a solve with its certificate, and the solve's limits and reports.
#pragma once

#include "core/budget.hpp"
#include "include/ugm/ugm.hpp"
#include "model/model.hpp"
#include "search/certificate.hpp"

namespace ugm {

class Monitor {
 public:
  Monitor(const Model& model, const Options& options);
  Monitor(const Monitor&) = delete;

  // From here on, labelings come from the transposed model.
  void transpose();

  // Keeps the labeling if it is a matching that beats the best.
  bool offer(const Labeling& labeling);
  // No matching up to the certificate's `wanted` has less than this energy.
  void raise_bound(const Sum& bound);
  // Sets the certificate's scale. No energy is below `base`.
  void calibrate(const Scale& scale, const Sum& base);
  // Runs a search of only some of the matchings, and returns the bound that it proves for them.
  Sum bound_of_case(const std::function<void()>& search);

  std::int64_t iterations_left() const;
  void count_iterations(std::int64_t count = 1);  // halts if there are not so many left

  const Certificate& certificate() const { return certificate_; }
  const Labeling& best() const { return best_; }  // empty while there is no matching
  Work energy_work() const;                       // to evaluate a labeling

  // `status` is the reason for stopping, which counts only if the certificate is not closed.
  Result result(Status status);

  void poll();  // asks whether the user has stopped the solve

  Budget budget;

 private:
  const Certificate& whole() const { return outer_.empty() ? certificate_ : outer_.front(); }
  Progress progress() const;
  void record();
  void notify();

  const Model& model_;
  const Options& options_;
  bool transposed_ = false;
  Labeling best_;
  Certificate certificate_;
  std::vector<Certificate> outer_;  // of the searches that the running one is a case of
  std::int64_t iterations_ = 0;
  std::vector<Progress> history_;
  double polled_ = 0, notified_ = 0;
};

}  // namespace ugm
