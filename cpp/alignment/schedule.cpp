#include "alignment/schedule.hpp"

#include "alignment/growth.hpp"
#include "alignment/realigner.hpp"
#include "alignment/votes.hpp"
#include "core/tuning.hpp"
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
      annealing_(aligner.first_annealing()),
      annealing_due_(kInfinity) {
  using namespace tuning::align;
  if (aligner.within) task.monitor.outlook.be_patient(tuning::kDefaultWork);
  if (!aligner.small && aligner.whole_fits(kWholeBytes))
    annealing_due_ =
        aligner.dense ? 0 : spent() + kBeforeAnnealing * aligner.step_work() * annealing_.steps;
}

void Alignment::offer(const Labeling& labeling) {
  task_.monitor.offer(aligner_.graphs.to_model(labeling), "heuristics");
}

// A long run hands in what it has from time to time, since a limit may end it anywhere.
void Alignment::polish(const Labeling& labeling) {
  offer(labeling);
  if (!has_gap()) return;
  Budget& budget = task_.monitor.budget;
  const std::unique_ptr<align::LocalSearch> search = aligner_.local_search(random_);
  search->start_from(labeling, 0, budget);
  double offered = search->value();
  for (bool running = true; running && has_gap();) {
    const Work until = budget.spent() + tuning::align::kWorkPerOffer * task_.monitor.energy_work();
    while (running && budget.spent() < until) running = search->advance(budget);
    if (std::exchange(offered, search->value()) < search->value()) offer(search->labeling());
  }
}

void Alignment::repair(const Labeling& start, std::vector<int> witnesses) {
  polish(align::repaired(aligner_.products(true), start, std::move(witnesses),
                         {task_.monitor.budget, task_.options.threads}, [&](const Labeling& found) {
                           offer(found);
                           return has_gap();
                         }));
}

void Alignment::begin() {
  const align::Graphs& graphs = aligner_.graphs;
  const std::optional<Labeling>& initial = task_.options.initial;
  if (has_gap() && !aligner_.small && initial) {
    if (aligner_.alike && !graphs.dense())
      repair(graphs.from_model(*initial), graphs.free_nodes);
    else
      polish(graphs.from_model(*initial));
  } else if (has_gap() && !aligner_.small && aligner_.alike && !graphs.dense() &&
             !task_.options.fixed.empty() &&
             align::growth_work(graphs) > tuning::align::kLongGrowth) {
    repair(align::by_weight(graphs), {});
  }
  if (has_gap() && !aligner_.small && aligner_.alike &&
      (!aligner_.dense || align::growth_work(graphs) < tuning::align::kMostDenseGrowth))
    polish(align::grown(aligner_.products(false), *aligner_.traits, task_.monitor.budget));
  if (has_gap() && aligner_.small) scheduler_.improve(1);
}

// The improvers anneal on one thread each, and only what is small. This uses all threads.
void Alignment::anneal() {
  using namespace tuning::align;
  Monitor& monitor = task_.monitor;
  const double start = spent();
  annealing_.warm &= !monitor.incumbent().empty();
  Labeling labeling =
      annealing_.warm ? aligner_.graphs.from_model(monitor.incumbent()) : aligner_.graphs.seeds;
  monitor.count_iterations();
  aligner_.anneal(aligner_.whole(), annealing_, labeling, {monitor.budget, task_.options.threads},
                  random_, [&](align::SoftAssignment& soft) {
                    if (aligner_.step_work() < kLongSoftStep) return;
                    soft.round(labeling);
                    offer(labeling);
                  });
  polish(labeling);

  // The traits mislead where many links differ, so the second attempt does without them. On a large
  // problem, it had better build on the best matching.
  annealing_ = ++annealings_ == 1 ? aligner_.first_annealing() : aligner_.random_annealing(random_);
  if (annealings_ == 1) {
    annealing_.likeness = 0;
    annealing_.steps *= 2;
    annealing_.warm = !aligner_.whole_fits(kSlotBytes);
    if (annealing_.warm) annealing_.hot /= 2;
  }
  const bool left_to_slots = annealings_ > 1 && aligner_.whole_fits(kSlotBytes);
  annealing_due_ = left_to_slots ? kInfinity : spent() + kBetweenAnnealings * (spent() - start);
}

// One search goes deeper than two in the same time, so more join only after some runs each.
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
  if (work >= tuning::kDefaultWork) task_.monitor.outlook.expect(Forecast::never());
  while (has_gap() && spent() < work && (work == kInfinity || !task_.monitor.hurried())) {
    if (spent() >= annealing_due_) {
      anneal();
    } else {
      scheduler_.improve(slots());
      task_.monitor.count_iterations();
    }
  }
}

}  // namespace ugm
