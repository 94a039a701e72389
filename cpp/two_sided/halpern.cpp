#include "two_sided/halpern.hpp"

#include <algorithm>
#include <cmath>

#include "core/buffer.hpp"

namespace ugm::two_sided {
namespace {

// The floats hold only the changes of the exact dual values, and the reduced costs.
// So their precision goes to what is still unsolved, however large the costs are.
class Run {
 public:
  Run(const Program& program, const Layout& layout, double balance, Point& point)
      : program_(program),
        layout_(layout),
        point_(point),
        balance_(static_cast<float>(balance)),
        saddle_(layout.structure()) {
    const std::size_t primals = layout.primals + kPad, duals = layout.duals + kPad;
    memory_ = Buffer<float>(5 * primals + 4 * duals - layout.first_row_position, 0);
    float* next = memory_.data();
    const auto take = [&](std::size_t count) { return std::exchange(next, next + count); };
    saddle_.primal = take(primals);
    saddle_.reflected = take(primals);
    saddle_.anchor = anchor_ = take(primals);
    saddle_.cost = cost_ = take(primals);
    saddle_.primal_step = primal_step_ = take(primals);
    saddle_.change = take(duals);
    saddle_.change_step = take(duals);
    saddle_.least_change = least_ = take(duals);
    saddle_.most_change = most_ = next;
    load_primals();
    load_duals();
  }

  const Saddle& saddle() const { return saddle_; }

  // The balance at which primal and dual values would move equally far, in their steps' norms.
  double observed_balance() const {
    const auto distance = [](int count, const float* step, auto moved) {
      double sum[kPad] = {};
      for (int at = 0; at < count; at += kPad)
        for (int k = 0; k < kPad; ++k) {
          const float by = moved(at + k);
          sum[k] += by / (step[at + k] + 1e-35f) * by;
        }
      return std::accumulate(sum, sum + kPad, 0.0);
    };
    const double primals = distance(layout_.primals, primal_step_,
                                    [&](int at) { return saddle_.primal[at] - anchor_[at]; });
    const double duals =
        distance(layout_.duals, saddle_.change_step, [&](int at) { return saddle_.change[at]; });
    return primals > 0 && duals > 0 ? balance_ * std::sqrt(duals / primals) : balance_;
  }

  void store() {
    std::copy_n(saddle_.primal, point_.y.size(), point_.y.begin());
    for (int a = 0; a < program_.assignments.size(); ++a)
      point_.x[a] = saddle_.primal[layout_.assignment_position[a]];
    const auto move = [&](Total& dual, int position, Total least, Total most) {
      const float change = std::min(kFar, std::max(-kFar, saddle_.change[position]));
      dual = std::clamp(dual + static_cast<Total>(change), least, most);
    };
    for (int linking = 1; linking < program_.linkings(); ++linking)
      move(point_.duals.linking[linking], layout_.linking_position[linking], 0,
           program_.most_linking_dual);
    for (int row = 0; row < program_.rows(); ++row)
      move(point_.duals.row[row], layout_.row_position[row], least_dual(row), most_dual(row));
  }

 private:
  static constexpr float kFar = 0x1p60f;

  Total least_dual(int row) const {
    return row < program_.assignments.nodes ? -program_.most_row_dual : 0;
  }
  Total most_dual(int row) const {
    const int penalty = row - program_.first_penalty_row();
    return penalty < 0 ? program_.most_row_dual : program_.penalties[penalty].cost;
  }

  // Diagonal steps (Pock and Chambolle 2011) for the program with each primal value scaled by its
  // size. What is dead has no step, and stays 0.
  void load_primal(int position, bool alive, float primal, Total cost, float constraints) {
    const float scale = alive ? std::sqrt(primal + tuning::kLeastSize) : 0;
    saddle_.primal[position] = anchor_[position] = alive ? primal : 0;
    saddle_.reflected[position] = scale;
    cost_[position] = static_cast<float>(cost);
    primal_step_[position] = scale / (constraints * balance_);
  }

  void load_primals() {
    for (std::size_t e = 0; e < program_.rewards.size(); ++e) {
      const Reward& reward = program_.rewards[e];
      int linkings = 0;
      for (int linking : reward.linking) linkings += linking != kNoLinking;
      load_primal(static_cast<int>(e), point_.reward_alive[e], point_.y[e],
                  slack_of(reward, point_.duals.linking.data()), static_cast<float>(linkings));
    }
    for (int row = 0; row < program_.rows(); ++row)
      if (layout_.row_position[row] == layout_.duals) point_.duals.row[row] = 0;
    std::vector<Total> reduced;
    reduce_costs(program_, point_.duals, reduced);
    for (const Penalty& penalty : program_.penalties)  // counted in place of the step
      for (int assignment : penalty.assignment)
        ++primal_step_[layout_.assignment_position[assignment]];
    for (int a = 0; a < program_.assignments.size(); ++a) {
      const int position = layout_.assignment_position[a];
      const auto linkings =
          static_cast<float>(program_.first_linking[a + 1] - program_.first_linking[a]);
      load_primal(position, point_.assignment_alive[a], point_.x[a], reduced[a],
                  linkings + primal_step_[position] + 2 * tuning::kRowWeight);
    }
  }

  void load_duals() {
    for (int linking = 1; linking < program_.linkings(); ++linking) {
      const int position = layout_.linking_position[linking];
      least_[position] = static_cast<float>(-point_.duals.linking[linking]);
      saddle_.change_step[position] = balance_;
    }
    for (int row = 0; row < program_.rows(); ++row) {
      const int position = layout_.row_position[row];
      const Total dual = point_.duals.row[row];
      least_[position] = static_cast<float>(least_dual(row) - dual);
      most_[position - layout_.first_row_position] = static_cast<float>(most_dual(row) - dual);
      saddle_.change_step[position] =
          row < program_.first_penalty_row() ? balance_ * tuning::kRowWeight : balance_;
    }
  }

  const Program& program_;
  const Layout& layout_;
  Point& point_;
  float balance_;
  Saddle saddle_;
  Buffer<float> memory_;
  float *anchor_, *cost_, *primal_step_, *least_, *most_;
};

}  // namespace

double run_halpern(const Program& program, const Layout& layout, const SaddleKernels& kernels,
                   double balance, Point& point, Budget& budget) {
  budget.spend(500 + 7 * program.size());
  Run run(program, layout, balance, point);
  budget.spend(layout.step_work());
  kernels.scale_steps(run.saddle());
  for (int k = 1; k < tuning::kSteps; ++k) {
    budget.spend(layout.step_work());
    kernels.halpern_step(run.saddle(), static_cast<float>(k) / static_cast<float>(k + 1));
  }
  budget.spend(layout.step_work());
  kernels.plain_step(run.saddle());
  budget.spend(3 * program.size());
  run.store();
  const double factor = run.observed_balance() / balance;
  const double trusted = std::clamp(factor, 1 / tuning::kBalanceTrust, tuning::kBalanceTrust);
  return std::clamp(balance * std::sqrt(trusted), 1.0, 0x1p60);  // the range of a dual value
}

}  // namespace ugm::two_sided
