#include "two_sided/halpern.hpp"

#include <algorithm>
#include <cmath>

#include "core/buffer.hpp"

namespace ugm::two_sided {
namespace {

// The floats hold only the changes of the exact prices, and the costs under those prices. So their
// precision goes to what is still unsolved, however large the costs are.
class Run {
 public:
  Run(const Program& program, const Layout& layout, double balance, Point& point)
      : program_(program),
        layout_(layout),
        point_(point),
        balance_(static_cast<float>(balance)),
        saddle_(layout.structure()) {
    const std::size_t amounts = layout.amounts + kPad, prices = layout.prices + kPad;
    memory_ = Buffer<float>(5 * amounts + 4 * prices - layout.first_line_slot, 0);
    float* next = memory_.data();
    const auto take = [&](std::size_t count) { return std::exchange(next, next + count); };
    saddle_.amount = take(amounts);
    saddle_.reflected = take(amounts);
    saddle_.anchor = anchor_ = take(amounts);
    saddle_.cost = cost_ = take(amounts);
    saddle_.amount_step = amount_step_ = take(amounts);
    saddle_.change = take(prices);
    saddle_.change_step = take(prices);
    saddle_.least_change = least_ = take(prices);
    saddle_.most_change = most_ = next;
    load_amounts();
    load_prices();
  }

  const Saddle& saddle() const { return saddle_; }

  // The balance at which amounts and prices would have moved equally far, in their steps' norms.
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
    const double amounts = distance(layout_.amounts, amount_step_,
                                    [&](int at) { return saddle_.amount[at] - anchor_[at]; });
    const double prices =
        distance(layout_.prices, saddle_.change_step, [&](int at) { return saddle_.change[at]; });
    return amounts > 0 && prices > 0 ? balance_ * std::sqrt(prices / amounts) : balance_;
  }

  void store() {
    std::copy_n(saddle_.amount, point_.y.size(), point_.y.begin());
    for (int a = 0; a < program_.assignments.size(); ++a)
      point_.x[a] = saddle_.amount[layout_.assignment_slot[a]];
    const auto move = [&](Total& price, int slot, Total least, Total most) {
      const float change = std::min(kFar, std::max(-kFar, saddle_.change[slot]));
      price = std::clamp(price + static_cast<Total>(change), least, most);
    };
    for (int star = 1; star < program_.stars(); ++star)
      move(point_.prices.star[star], layout_.star_slot[star], 0, program_.most_star_price);
    for (int line = 0; line < program_.lines(); ++line)
      move(point_.prices.line[line], layout_.line_slot[line], least_price(line), most_price(line));
  }

 private:
  static constexpr float kFar = 0x1p60f;

  Total least_price(int line) const {
    return line < program_.assignments.nodes ? -program_.most_line_price : 0;
  }
  Total most_price(int line) const {
    const int penalty = line - program_.first_penalty_line();
    return penalty < 0 ? program_.most_line_price : program_.penalties[penalty].cost;
  }

  // Diagonal steps (Pock and Chambolle 2011) for the program with each amount scaled by its size.
  // What is dead has no step, and stays 0.
  void load_amount(int slot, bool alive, float amount, Total cost, float constraints) {
    const float scale = alive ? std::sqrt(amount + tuning::kLeastSize) : 0;
    saddle_.amount[slot] = anchor_[slot] = alive ? amount : 0;
    saddle_.reflected[slot] = scale;
    cost_[slot] = static_cast<float>(cost);
    amount_step_[slot] = scale / (constraints * balance_);
  }

  void load_amounts() {
    for (std::size_t e = 0; e < program_.rewards.size(); ++e) {
      const Reward& reward = program_.rewards[e];
      int stars = 0;
      for (int star : reward.star) stars += star != kNoStar;
      load_amount(static_cast<int>(e), point_.reward_alive[e], point_.y[e],
                  slack_of(reward, point_.prices.star.data()), static_cast<float>(stars));
    }
    for (int line = 0; line < program_.lines(); ++line)
      if (layout_.line_slot[line] == layout_.prices) point_.prices.line[line] = 0;
    std::vector<Total> reduced;
    price_assignments(program_, point_.prices, reduced);
    for (const Penalty& penalty : program_.penalties)  // counted in place of the step
      for (int assignment : penalty.assignment) ++amount_step_[layout_.assignment_slot[assignment]];
    for (int a = 0; a < program_.assignments.size(); ++a) {
      const int slot = layout_.assignment_slot[a];
      const auto stars = static_cast<float>(program_.first_star[a + 1] - program_.first_star[a]);
      load_amount(slot, point_.assignment_alive[a], point_.x[a], reduced[a],
                  stars + amount_step_[slot] + 2 * tuning::kLineWeight);
    }
  }

  void load_prices() {
    for (int star = 1; star < program_.stars(); ++star) {
      const int slot = layout_.star_slot[star];
      least_[slot] = static_cast<float>(-point_.prices.star[star]);
      saddle_.change_step[slot] = balance_;
    }
    for (int line = 0; line < program_.lines(); ++line) {
      const int slot = layout_.line_slot[line];
      const Total price = point_.prices.line[line];
      least_[slot] = static_cast<float>(least_price(line) - price);
      most_[slot - layout_.first_line_slot] = static_cast<float>(most_price(line) - price);
      saddle_.change_step[slot] =
          line < program_.first_penalty_line() ? balance_ * tuning::kLineWeight : balance_;
    }
  }

  const Program& program_;
  const Layout& layout_;
  Point& point_;
  float balance_;
  Saddle saddle_;
  Buffer<float> memory_;
  float *anchor_, *cost_, *amount_step_, *least_, *most_;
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
  return std::clamp(balance * std::sqrt(trusted), 1.0, 0x1p60);  // the range of a price
}

}  // namespace ugm::two_sided
