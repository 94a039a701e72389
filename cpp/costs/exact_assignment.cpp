#include "costs/exact_assignment.hpp"

#include "costs/dense_paths.hpp"
#include "model/model.hpp"

namespace ugm {
namespace {

// The nodes are the matrix's smaller side. Costs are rounded down to multiples of a power of two.
class ExactAssignment {
 public:
  ExactAssignment(const CostMatrix& matrix, const KernelSet& kernels, Budget& budget)
      : matrix_(matrix),
        turned_(matrix.rows > matrix.columns),
        nodes_(std::min(matrix.rows, matrix.columns)),
        labels_(std::max(matrix.rows, matrix.columns)),
        paths_(nodes_, labels_, kernels.wide.path_step, budget),
        label_(nodes_, kUnmatched),
        owner_(labels_, kUnmatched),
        price_(labels_) {}

  std::optional<Labeling> run() {
    if (!round_down()) return std::nullopt;
    for (int node = 0; node < nodes_; ++node)
      if (!augment(node)) return std::nullopt;
    if (!survives_rounding_up()) return std::nullopt;
    return std::move(turned_ ? owner_ : label_);
  }

 private:
  static constexpr double kLeastLargest = 0x1p-900;  // so that the step is a normal number
  static constexpr std::size_t kChecksPerCell = 8;   // past which another way is quicker

  double cost(int node, int label) const {
    return matrix_.sign * matrix_.cost[turned_ ? label * nodes_ + node : node * labels_ + label];
  }

  bool round_down() {
    double largest = kLeastLargest;
    bool valid = true;
    for (int k = 0; k < nodes_ * labels_; ++k) {
      const double value = matrix_.sign * matrix_.cost[k];
      valid &= value > -kInfinity;
      largest = std::max(largest, value == kInfinity ? 0 : std::abs(value));
    }
    if (!valid || largest > kMaxCost) return false;
    // Costs span 2 * offset and are doubled. A price or a path adds up one for each node.
    int bits = 58;
    for (int count = nodes_; count > 0; count /= 2) --bits;
    offset_ = Total{1} << bits;
    step_ = std::ldexp(1, std::ilogb(largest) + 1 - bits);
    const double per_step = 1 / step_;
    for (int node = 0, labels = labels_; node < nodes_; ++node) {
      Total* row = paths_.row(node);
      std::fill_n(row + padded(labels) - kPad, kPad, DensePaths::kForbidden);
      for (int label = 0; label < labels; ++label) {
        const double value = cost(node, label);
        const auto steps = static_cast<Total>(std::min(value, largest) * per_step);
        const Total below = steps - (static_cast<double>(steps) * step_ > value);
        row[label] = value == kInfinity ? DensePaths::kForbidden : 2 * (below + offset_);
      }
    }
    return true;
  }

  bool augment(int start) {
    int label = paths_.search(start, owner_, price_);
    if (label < 0) return false;
    while (label >= 0) {
      const int node = owner_[label] = paths_.node_before(label);
      label = std::exchange(label_[node], label);
    }
    return true;
  }

  bool rounded(int node) {
    const Total steps = paths_.row(node)[label_[node]] / 2 - offset_;
    return static_cast<double>(steps) * step_ != cost(node, label_[node]);
  }

  // The matching is the best one of the real costs if it stays so when its own are rounded up, and
  // all others down. That holds if prices can rise, each by at most a step per node, until every
  // node prefers its own label again, and no free label has a price.
  bool survives_rounding_up() {
    bool any = false;
    for (int node = 0; node < nodes_; ++node) any |= rounded(node);
    if (!any) return true;
    struct Rival {
      int own, other;
      Total lead;  // of the own label, before prices rise
    };
    std::vector<Rival> rivals;
    rivals.reserve(2 * nodes_);
    for (int node = 0; node < nodes_; ++node) {
      const Total* row = paths_.row(node);
      const int own = label_[node];
      const Total paid = row[own] / 2 + rounded(node) + price_[own];
      for (int other = 0; other < labels_; ++other)
        if (const Total lead = (row[other] >> 1) + price_[other] - paid;
            lead < nodes_ && other != own && row[other] != DensePaths::kForbidden)
          rivals.push_back({own, other, lead});
    }
    std::vector<Total>& rise = price_;
    std::fill(rise.begin(), rise.end(), 0);
    for (std::size_t checks = 0; checks <= kChecksPerCell * nodes_ * labels_;) {
      bool settled = true;
      for (const auto& [own, other, lead] : rivals) {
        if (rise[own] - lead <= rise[other]) continue;
        if ((rise[other] = rise[own] - lead) > nodes_ || owner_[other] == kUnmatched) return false;
        settled = false;
      }
      if (settled) return true;
      checks += rivals.size();
    }
    return false;
  }

  const CostMatrix matrix_;
  const bool turned_;
  const int nodes_, labels_;
  DensePaths paths_;
  Labeling label_, owner_;
  std::vector<Total> price_;
  Total offset_ = 0;  // keeps the rounded costs from 0 up
  double step_ = 0;
};

}  // namespace

std::optional<Labeling> assign_exactly(const CostMatrix& matrix, const KernelSet& kernels,
                                       Budget& budget) {
  return ExactAssignment(matrix, kernels, budget).run();
}

}  // namespace ugm
