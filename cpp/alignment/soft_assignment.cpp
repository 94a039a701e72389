#include "alignment/soft_assignment.hpp"

#include <numeric>

#include "core/rough.hpp"

namespace ugm::align {
namespace {

using namespace tuning::align;

constexpr float kFar = 1e15f;        // beyond every score
constexpr int kJobs = 64;            // per pass over the rows, at most
constexpr int kNoiseOffsets = 4096;  // each row reads one table of noise, from a random place

std::size_t padded(int count) { return (count + kPanel - 1) / kPanel * kPanel; }

// The matrix among some of its rows, times `factor`. With `centre`, a dense one loses its mean.
// That changes all matchings alike, but takes from the relaxation a pull towards equal weights.
Sparse<float> among(const Sparse<double>& matrix, const std::vector<int>& items,
                    const std::vector<int>& place, double factor, bool centre, Budget& budget) {
  Sparse<float> out;
  double sum = 0;
  for (int item : items) {
    budget.spend(20 + 4 * matrix.degree(item));
    matrix.each(item, [&](int to, double entry) {
      if (place[to] >= 0) out.add(place[to], static_cast<float>(entry * factor)), sum += entry;
    });
    out.end_row();
  }
  const int size = out.size();
  if (centre && out.dense()) {
    Sparse<float> full;
    std::vector<float> row;
    for (int i = 0; i < size; ++i) {
      budget.spend(4 * size);
      row.assign(size, static_cast<float>(-sum * factor / out.places()));
      out.each(i, [&](int to, float entry) { row[to] += entry; });
      for (int j = 0; j < size; ++j) full.add(j, j == i ? 0 : row[j]);
      full.end_row();
    }
    out = std::move(full);
  }
  return out;
}

}  // namespace

SoftAssignment::SoftAssignment(const Graphs& graphs, const Graphs& outer, const Traits& traits,
                               Piece piece, const Labeling& labeling, const AlignKernels& kernels,
                               Team team, Random& random)
    : piece_(std::move(piece)),
      kernels_(kernels),
      team_(team),
      random_(random),
      nodes_(static_cast<int>(piece_.nodes.size())),
      labels_(static_cast<int>(piece_.labels.size())),
      weighed_(nodes_ + (labels_ > nodes_)),
      rows_(padded(weighed_)),
      stride_(padded(labels_)),
      cells_(static_cast<Work>(rows_ * stride_)),
      block_(static_cast<int>(padded(weighed_ / kJobs + 1))),
      place_of_label_(places(piece_.labels, graphs.labels)),
      score_(rows_ * stride_),
      weight_(rows_ * stride_),
      carried_(rows_ * stride_),
      price_(stride_, kFar),
      scale_(stride_, 0),
      sums_((weighed_ / block_ + 1) * stride_),
      noise_(stride_ + kNoiseOffsets),
      traits_(kTraits * stride_, 0),
      node_traits_(traits.nodes),
      factor_(rows_) {
  team_.run(static_cast<int>(rows_), cells_, [&](int i) {
    carried_[i * stride_] = 0;  // else one job would fetch all its huge pages, deaf to Ctrl-C
    std::fill_n(&score_[i * stride_], stride_, 0.f);
    std::fill_n(&weight_[i * stride_], stride_, 0.f);
  });
  std::fill_n(price_.data(), labels_, 0.f);
  for (std::size_t k = 0; k < noise_.size(); ++k)
    noise_[k] = static_cast<float>(random_.uniform() - 0.5);
  for (int k = 0; k < kTraits; ++k)
    for (int s = 0; s < labels_; ++s) traits_[k * stride_ + s] = traits.labels[piece_.labels[s]][k];
  cut_out(graphs);
  if (graphs.has_linear || nodes_ < graphs.nodes) gather_linear(outer, labeling, graphs.unit);
  if (labels_ > nodes_ && !graphs.label_crowding.value.empty())
    crowding_.emplace(graphs, piece_, labeling, team_.budget);
}

void SoftAssignment::cut_out(const Graphs& graphs) {
  const std::vector<int> place = places(piece_.nodes, graphs.nodes);
  for (const Channel& channel : graphs.channels) {
    Matrices own{among(channel.flow, piece_.nodes, place, channel.distance_size / graphs.unit,
                       nodes_ == labels_, team_.budget),
                 among(channel.distance, piece_.labels, place_of_label_, 1 / channel.distance_size,
                       true, team_.budget)};
    own.flow.first.resize(rows_ + 1, own.flow.first.back());
    own.distance.first.resize(stride_ + 1, own.distance.first.back());
    channels_.push_back(std::move(own));
  }
}

void SoftAssignment::gather_linear(const Graphs& graphs, const Labeling& labeling, double unit) {
  Labeling outside = labeling;
  for (int i : piece_.nodes) outside[i] = kUnmatched;
  linear_ = Buffer<float>(weighed_ * stride_);
  std::vector<double> row(labels_ + 1);  // the first place takes what is not in the piece
  for (int k = 0; k < nodes_; ++k) {
    const int i = piece_.nodes[k];
    Work work = labels_ * (graphs.has_linear ? 6 : 2);
    for (int s = 0; s < labels_; ++s) row[s + 1] = graphs.linear(i, piece_.labels[s]);
    for (const Channel& channel : graphs.channels)
      channel.flow.each(i, [&](int j, double flow) {
        if (outside[j] == kUnmatched) return;
        const Sparse<double>& towards = graphs.channels[channel.mirror].distance;
        work += 10 + towards.degree(outside[j]);
        towards.each(outside[j], [&](int s, double entry) {
          row[place_of_label_[s] + 1] += graphs.reward(flow, entry);
        });
      });
    const double top = *std::max_element(row.begin() + 1, row.end()), per_unit = 1 / unit;
    float* out = &linear_[k * stride_];
    for (int s = 0; s < labels_; ++s)
      out[s] = static_cast<float>(std::max((row[s + 1] - top) * per_unit, -0.01 * kFar));
    std::fill(out + labels_, out + stride_, 0.f);
    team_.budget.spend(work);
  }
  std::fill(linear_.data() + nodes_ * stride_, linear_.data() + linear_.size(), 0.f);
}

SoftPass SoftAssignment::pass() {
  return {rows_,           stride_,       score_.data(), weight_.data(),
          carried_.data(), price_.data(), scale_.data(), traits_.data()};
}

template <class Job>
void SoftAssignment::each_row(Work work, Job job) {
  team_.run((weighed_ + block_ - 1) / block_, work, [&](int block) {
    for (int i = block * block_; i < std::min(weighed_, (block + 1) * block_); ++i) job(block, i);
  });
}

// Sinkhorn's scaling. The prices keep what it finds, so each step starts from the last one's.
void SoftAssignment::balance(float temperature) {
  const SoftPass all = pass();
  std::fill_n(scale_.data(), labels_, 1.f);
  for (int round = 0;; ++round) {
    std::fill_n(sums_.data(), sums_.size(), 0.f);
    each_row(cells_ / (round == 0 ? 2 : 6) + 20 * weighed_, [&](int block, int i) {
      if (round == 0) kernels_.weigh(all, i, 1 / temperature);
      const auto mass = static_cast<float>(i < nodes_ ? 1 : labels_ - nodes_);
      factor_[i] = kernels_.balance(all, i, mass, &sums_[block * stride_]);
    });
    for (std::size_t at = stride_; at < sums_.size(); at += stride_)
      for (int s = 0; s < labels_; ++s) sums_[s] += sums_[at + s];
    float error = 0;
    for (int s = 0; s < labels_; ++s) {
      const float load = sums_[s] * scale_[s];
      error += (load - 1) * (load - 1);
      float next = 1 / sums_[s];
      if (round > 0) next /= std::sqrt(std::clamp(load, 0.25f, 4.f));  // overshoots by half
      scale_[s] = std::clamp(next, 0x1p-24f, 0x1p24f);
    }
    if (round + 1 >= kMostScalings || error < kBalanced * static_cast<float>(labels_)) break;
  }
  for (int s = 0; s < labels_; ++s) price_[s] -= temperature * rough_log2(scale_[s]);
}

void SoftAssignment::multiply(float share, float pull, float likeness) {
  const SoftPass all = pass();
  const SoftBlend blend{1 - share, linear_.size() ? share : 0, share * pull, share * kNoise,
                        share * likeness};
  std::vector<int> offset(weighed_);
  for (int& start : offset) start = random_.below(kNoiseOffsets);
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    const auto& [flow, distance] = channels_[c];
    const Work carrying = static_cast<Work>(distance.value.size() * rows_) / 16 + cells_;
    team_.run(static_cast<int>(rows_ / kPanel), carrying, [&, &to = distance](int panel) {
      const int first = panel * kPanel;
      for (int i = first; c == 0 && i < std::min(nodes_, first + kPanel); ++i) {
        const float* noise = &noise_[offset[i]];
        kernels_.blend(all, i, factor_[i], blend, linear_.size() ? &linear_[i * stride_] : noise,
                       noise, node_traits_[piece_.nodes[i]].data());
      }
      Buffer<float> scratch(kPanel * stride_);
      kernels_.carry(all, first, to.rows(), scratch.data());
    });
    const Work collecting = static_cast<Work>(flow.value.size() * stride_) / 16 + cells_ / 2;
    team_.run(static_cast<int>(stride_ / kPanel), collecting, [&, &from = flow](int panel) {
      kernels_.collect(all, panel * kPanel, from.rows(), share);
    });
  }
  std::fill_n(scale_.data(), labels_, 1.f);
  std::fill(factor_.begin(), factor_.end(), 1.f);
}

// The row of the unused labels is paid for what they would add to the crowding.
void SoftAssignment::settle_crowding(float temperature) {
  std::vector<float> unused(labels_);
  for (int s = 0; s < labels_; ++s)
    unused[s] = weight_[nodes_ * stride_ + s] * scale_[s] * factor_[nodes_];
  crowding_->settle(unused, temperature, &score_[nodes_ * stride_], price_.data(), team_.budget);
  balance(temperature);
}

void SoftAssignment::step(Step step) {
  balance(step.temperature);
  if (crowding_) settle_crowding(step.temperature);
  multiply(step.share, step.pull, step.likeness);
}

// Scaling moves a price by a few temperatures at most, so prices far from 0 are found in the heat.
void SoftAssignment::find_prices(float temperature) {
  for (float heat = kPricingHeat; heat > 1; heat /= 4) balance(temperature * heat);
}

void SoftAssignment::start_evenly(float temperature, float likeness) {
  balance(temperature);
  multiply(1, 0, likeness);
  if (linear_.size()) find_prices(temperature);
}

void SoftAssignment::start_from(const Labeling& labeling, float temperature) {
  each_row(cells_ / 4, [&](int, int i) {
    std::fill_n(&weight_[i * stride_], stride_, 0.f);
    if (i < nodes_) weight_[i * stride_ + place_of_label_[labeling[piece_.nodes[i]]]] = 1;
  });
  std::fill_n(scale_.data(), labels_, 1.f);
  std::fill(factor_.begin(), factor_.end(), 1.f);
  multiply(1, 0, 0);
  find_prices(temperature);
}

void SoftAssignment::round(Labeling& labeling) {
  const SoftPass all = pass();
  std::vector<int> order(nodes_), choice(weighed_);
  each_row(cells_ / 4, [&](int, int i) { choice[i] = kernels_.heaviest(all, i); });
  std::iota(order.begin(), order.end(), 0);
  std::vector<float> sure(nodes_);
  for (int i : order) sure[i] = weight_[i * stride_ + choice[i]];
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return sure[a] > sure[b]; });
  for (int i : order) {
    const bool taken = scale_[choice[i]] == 0;
    const int s = taken ? kernels_.heaviest(all, i) : choice[i];
    team_.budget.spend(60 + (taken ? labels_ / 4 : 0));
    scale_[s] = 0;
    labeling[piece_.nodes[i]] = piece_.labels[s];
  }
  std::fill_n(scale_.data(), labels_, 1.f);
}

}  // namespace ugm::align
