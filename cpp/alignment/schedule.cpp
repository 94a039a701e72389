#include "alignment/schedule.hpp"

#include "alignment/growth.hpp"
#include "alignment/realigner.hpp"
#include "search/tuning.hpp"

namespace ugm {

Alignment::Alignment(const Task& task, const align::Aligner& aligner)
    : improvers([&aligner](std::uint64_t seed) {
        return std::make_unique<align::Realigner>(aligner, seed);
      }),
      task_(task),
      aligner_(aligner),
      random_(task.options.seed),
      heuristics_(task, improvers),
      scheduler_(task, heuristics_),
      recipe_(aligner.first_recipe()),
      next_annealing_(kInfinity) {
  using namespace tuning::align;
  if (!aligner.small && aligner.whole_fits(kWholeBytes))
    next_annealing_ =
        aligner.dense ? 0 : spent() + kBeforeAnnealing * aligner.step_work() * recipe_.steps;
}

void Alignment::offer(const Labeling& labeling) {
  task_.monitor.offer(aligner_.graphs.to_model(labeling), "heuristics");
}

// A long run hands in what it has from time to time, since a limit may end it anywhere.
void Alignment::polish(const Labeling& labeling) {
  offer(labeling);
  if (!open()) return;
  Budget& budget = task_.monitor.budget;
  const std::unique_ptr<align::LocalSearch> search = aligner_.local_search(random_);
  search->start_from(labeling, 0, budget);
  double offered = search->value();
  for (bool running = true; running && open();) {
    const Work until = budget.spent() + tuning::align::kWorkPerOffer * task_.monitor.energy_work();
    while (running && budget.spent() < until) running = search->advance(budget);
    if (std::exchange(offered, search->value()) < search->value()) offer(search->labeling());
  }
}

void Alignment::begin() {
  const align::Graphs& graphs = aligner_.graphs;
  if (open() && !aligner_.small && aligner_.alike &&
      (!aligner_.dense || align::growth_work(graphs) < tuning::align::kMostDenseGrowth))
    polish(align::grown(graphs, *aligner_.traits, task_.monitor.budget));
  if (open() && aligner_.small) scheduler_.improve(1);
}

// The improvers anneal on one thread each, and only what is small. This uses all threads.
void Alignment::anneal() {
  using namespace tuning::align;
  Monitor& monitor = task_.monitor;
  const double start = spent();
  recipe_.warm &= !monitor.incumbent().empty();
  Labeling labeling =
      recipe_.warm ? aligner_.graphs.from_model(monitor.incumbent()) : aligner_.graphs.seeds;
  monitor.count_iterations();
  aligner_.anneal(aligner_.whole(), recipe_, labeling, {monitor.budget, task_.options.threads},
                  random_, [&](align::SoftAssignment& soft) {
                    if (aligner_.step_work() < kLongSoftStep) return;
                    soft.round(labeling);
                    offer(labeling);
                  });
  polish(labeling);

  // The traits mislead where many links differ, so the second attempt does without them. On a large
  // problem, it had better build on the best matching.
  recipe_ = ++annealings_ == 1 ? aligner_.first_recipe() : aligner_.random_recipe(random_);
  if (annealings_ == 1) {
    recipe_.likeness = 0;
    recipe_.steps *= 2;
    recipe_.warm = !aligner_.whole_fits(kSlotBytes);
    if (recipe_.warm) recipe_.hot /= 2;
  }
  const bool left_to_slots = annealings_ > 1 && aligner_.whole_fits(kSlotBytes);
  next_annealing_ = left_to_slots ? kInfinity : spent() + kBetweenAnnealings * (spent() - start);
}

// One search goes deeper than two in the same time, so another joins only once each has had some
// runs.
std::size_t Alignment::slots() const {
  using namespace tuning::align;
  const align::Graphs& graphs = aligner_.graphs;
  const double nodes = graphs.nodes;
  const double per_slot =
      kLeastSlotWork + (aligner_.dense ? kSlotWorkPerCube * nodes * nodes * graphs.labels
                                       : kSlotWorkPerLink * static_cast<double>(graphs.flows));
  std::size_t count = 1;
  while (count < tuning::tree::kHeuristicSlots && spent() >= per_slot * count * count) count *= 2;
  return count;
}

void Alignment::improve_until(double work) {
  while (open() && spent() < work && (work == kInfinity || !task_.monitor.hurried())) {
    if (spent() >= next_annealing_) {
      anneal();
    } else {
      scheduler_.improve(slots());
      task_.monitor.count_iterations();
    }
  }
}

}  // namespace ugm
