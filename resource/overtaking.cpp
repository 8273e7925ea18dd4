#include "resource/overtaking.hpp"

#include <algorithm>

#include "resource/divide_cores.hpp"

namespace gridq {
namespace {

using State = QueuedTask::State;

// A task that has overtaken must get its cores also beside one with more threads than it declared.
constexpr std::size_t usual_lane = 0;
constexpr std::size_t overtaking_lane = 1;
constexpr double overtaking_weight = 20;

constexpr Duration shortest_review{0.01};

}  // namespace

Overtaking::Overtaking(const Sharing& sharing, std::size_t classes, Clock& clock,
                       Launcher& launcher)
    : sharing_(sharing), clock_(clock), launcher_(launcher), lanes_(classes + 1, {.share = 1}) {
  lanes_[overtaking_lane].share = overtaking_weight;
}

void Overtaking::remove(QueuedTask& task) {
  task.service = task.ran_until(clock_.now());
  line_.erase(std::ranges::find(line_, &task, &Entry::task));
}

Time Overtaking::schedule(bool replicas_wait) {
  take_stock();
  if (stalled_ > 0 || running_threads_ > launcher_.capacity().cores) {
    put_in_order();
    pause_the_excess();
    give_out_cores({.memory_and_gpus = replicas_wait});
    take_stock();
  }
  divide_cores(launcher_.capacity().cores, allocation(), lanes_);
  return stalled_ > 0 ? next_review() : never;
}

void Overtaking::take_stock() {
  running_threads_ = started_threads_ = 0;
  stalled_ = 0;
  lanes_[usual_lane].threads = lanes_[overtaking_lane].threads = 0;
  for (const Entry& entry : line_) {
    const QueuedTask& task = *entry.task;
    const bool runs = task.state == State::running;
    stalled_ += runs ? 0 : 1;
    running_threads_ += runs ? task.threads() : 0;
    started_threads_ += task.state != State::waiting ? task.terms.needs.cpus : 0;
    lanes_[task.lane].threads += runs ? task.threads() : 0;
  }
}

void Overtaking::put_in_order() {
  const Time now = clock_.now();
  const Tactic tactic = *sharing_.tactic();
  // An array shrinks, so without this its later tasks would go before its earlier ones.
  const TaskTerms* newest = nullptr;
  std::ranges::sort(line_, std::greater{}, [](const Entry& entry) { return entry.task->arrival; });
  contest_ = {};
  for (auto& [task, contender, place] : line_) {
    const TaskTerms& terms = task->terms;
    newest = newest != nullptr && newest->job == terms.job ? newest : &terms;
    Claim claim = aged(terms.claim, now - terms.claimed);
    claim.size = newest->claim.size;
    const Duration ran = task->ran_until(now);
    contender = {.rank = rank_of(claim, ran, tactic),
                 .cpus = task->threads(),
                 .job = terms.job,
                 .length = length_of(terms.service, ran),
                 .no_pause = terms.no_pause || task->stopping || !launcher_.capacity().pauses,
                 .restartable = terms.restartable};
    if (!task->lends) {
      contest_.enter(contender.rank);
    }
    if (task->state != State::waiting) {
      launcher_.measure(*task);
    }
  }
  for (Entry& entry : line_) {
    entry.place = contest_.place_of(entry.contender.rank);
  }
  std::ranges::sort(line_, {}, [](const Entry& entry) {
    return std::pair{entry.place, entry.task->arrival};
  });
}

/// A task that had lent its cores takes them back, whoever has them by then.
void Overtaking::pause_the_excess() {
  std::uint32_t staying = running_threads_;
  for (const Entry& entry : line_) {
    staying -= entry.task->stopping ? entry.task->threads() : 0;
  }
  for (auto entry = line_.rbegin(); entry != line_.rend() && staying > launcher_.capacity().cores;
       ++entry) {
    QueuedTask& task = *entry->task;
    if (task.state == State::running && task.threads() > 0 && !entry->contender.no_pause) {
      staying -= task.threads();
      running_threads_ -= task.threads();
      ++stalled_;
      launcher_.pause(task, {});
    }
  }
}

void Overtaking::give_out_cores(Claims kept) {
  for (const Entry& entry : line_) {
    if (entry.task->state == State::running) {
      continue;
    }
    if (!find_victims(entry)) {
      kept.cores = true;
    } else if (entry.task->state == State::paused || may_start(entry, kept)) {
      run(entry);
    }
  }
}

/// Whether the task can have its cores, once those in `victims_` have paused.
bool Overtaking::find_victims(const Entry& entry) {
  victims_.clear();
  const std::int64_t cores = launcher_.capacity().cores;
  std::int64_t lacking = running_threads_ + std::int64_t{entry.contender.cpus} - cores;
  if (entry.contender.cpus == 0) {
    return true;
  }
  std::size_t running_left = line_.size() - stalled_;
  for (const Entry* other = &line_.back(); lacking > 0 && other != &entry && running_left > 0;
       --other) {
    if (other->task->state != State::running) {
      continue;
    }
    --running_left;
    if (other->contender.cpus > 0 && overtakes(entry.contender, other->contender, contest_)) {
      victims_.push_back(other->task);
      lacking -= other->contender.cpus;
    }
  }
  // A wide victim may have made room enough for the narrow ones that were taken before it.
  for (std::size_t i = victims_.size(); lacking < 0 && i-- > 0;) {
    if (victims_[i]->threads() <= -lacking) {
      lacking += victims_[i]->threads();
      victims_.erase(victims_.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
  return lacking <= 0;
}

bool Overtaking::may_start(const Entry& entry, Claims& kept) const {
  const QueuedTask& task = *entry.task;
  // A task that was passed over could not take back what these would get.
  if ((kept.cores && entry.contender.no_pause) ||
      (kept.memory_and_gpus && launcher_.needs_scarce(task))) {
    return false;
  }
  if (!launcher_.has_room_for(task)) {
    kept.memory_and_gpus = true;
    return false;
  }
  return victims_.empty() || Crowd{started_threads_, launcher_.memory_held()}.admits(
                                 entry.contender, launcher_.memory_for(task), launcher_.capacity());
}

void Overtaking::run(const Entry& entry) {
  QueuedTask& task = *entry.task;
  for (QueuedTask* victim : victims_) {
    running_threads_ -= victim->threads();
    launcher_.pause(*victim, task.ticket);
  }
  stalled_ = stalled_ + victims_.size() - 1;
  running_threads_ += task.threads();
  if (task.state == State::paused) {
    launcher_.resume(task);
    return;
  }
  started_threads_ += task.threads();
  launcher_.start(task, victims_.empty() ? usual_lane : overtaking_lane);
}

Time Overtaking::next_review() const {
  const Time now = clock_.now();
  const Tactic tactic = *sharing_.tactic();
  Duration soonest = forever;
  for (const auto& [task, contender, place] : line_) {
    const Claim claim = aged(task->terms.claim, now - task->terms.claimed);
    const Duration ran = task->ran_until(now);
    if (task->state != State::running) {
      // The longer it has stood, the less can a little more change.
      const Duration stood = now - task->changed;
      soonest = std::min(soonest, std::max(rank_holds_for(claim, ran), stood / 8));
    } else if (contender.rank.band == Band::timely || contender.rank.has_turn) {
      soonest = std::min(soonest, timely_for(claim, ran, tactic));
    } else if (contender.rank.band == Band::untimed) {
      soonest = std::min(soonest, std::max(contender.length / 4, Duration{1}));
    }
  }
  return strictly_after(now, std::max(soonest, shortest_review));
}

void Overtaking::describe(Load& load) const {
  for (ClassLoad& of_class : load.classes) {
    of_class.jobs = 0;
    of_class.earliest_deadline = never;
  }
  for (const auto& [task, contender, place] : line_) {
    ClassLoad& of_class = load.classes[index_of(task->terms.job_class)];
    if (contender.rank.band != Band::late) {
      ++of_class.jobs;
      of_class.earliest_deadline = std::min(of_class.earliest_deadline, task->terms.deadline);
    }
  }
}

double Overtaking::share(std::size_t job_class) const {
  double threads = 0;
  for (const Entry& entry : line_) {
    const QueuedTask& task = *entry.task;
    if (task.state == State::running && index_of(task.terms.job_class) == job_class) {
      threads += task.threads();
    }
  }
  return threads / launcher_.capacity().cores;
}

}  // namespace gridq
