#include "broker/dispatch/dispatcher.hpp"

#include <algorithm>

namespace gridq {
namespace {

using State = Assignment::State;

/// Each result pays for ranking this many waiting lots anew, so that its cost stays constant.
constexpr std::size_t refiled_per_result = 4;
/// However slow its resource, no task is given up for late while it has this share of its time.
constexpr double always_hopeful = 0.4;

std::unique_ptr<JobOrder> order_for(const DispatchRules& rules) {
  if (rules.first_come) {
    return std::make_unique<OldestFirst>();
  }
  return std::make_unique<PressingFirst>();
}

/// As it stood at the start of the clock.
Claim dated_back(const Claim& claim, Time now) { return aged(claim, Time{} - now); }

}  // namespace

Dispatcher::Dispatcher(const PolicySettings& policy, std::unique_ptr<Placement> placement,
                       const Roster& roster, Clock& clock, Port& port, const People& people)
    : placement_(std::move(placement)),
      clock_(clock),
      port_(port),
      grid_{placement_->rules(), order_for(placement_->rules()), Estimator{policy},
            FairShare{people, policy.fair_share && placement_->rules().binds_late &&
                                  !placement_->rules().first_come}},
      backlog_(roster, clock, !grid_.rules.binds_late,
               [this](Job& job, const Backlog::Queue& queue) { return rank_in(job, queue); }),
      actions_{[this](Job& job, std::uint32_t task) { port_.measure(job, task); },
               [this](Backlog::Taken taken, Choice choice, const Outlook& outlook) {
                 launch(std::move(taken), std::move(choice), outlook);
               }},
      stragglers_(backlog_, grid_, *placement_,
                  [this](const ResourceView& resource, const Withdraw& withdraw) {
                    port_.tell(resource, withdraw);
                  }),
      share_review_(roster, backlog_, grid_) {}

Rank Dispatcher::rank_in(Job& job, const Backlog::Queue& queue) {
  const Forecast forecast = grid_.estimator.prospect_of(job.view);
  if (!grid_.rules.first_come && !job.view.needs().is_replica()) {
    turns_.watch(job, forecast.known ? forecast.most : forecast.typical, clock_.now());
  }
  return rank_of(grid_.claim_of(job, forecast, queue.slots, clock_.now()), {});
}

void Dispatcher::add(Backlog::Lot lot, Duration pause) {
  lot.rests = pause > Duration{};
  lot.job->account = &grid_.shares.account_of(lot.job->view.terms.user);
  share_review_.on_work(*lot.job);
  const Backlog::LotId id = backlog_.add(std::move(lot));
  if (pause > Duration{}) {
    clock_.at(clock_.now() + pause, [this, id] {
      backlog_.end_rest(id);
      wake();
    });
  }
  wake_for_news();
}

void Dispatcher::unblock(Job& job) {
  job.served = clock_.now();
  backlog_.refile(job.view.id);
  share_review_.on_work(job);
  wake_for_news();
}

void Dispatcher::revise(Job& job) {
  if (!backlog_.has_tasks_of(job.view.id)) {
    job.served = clock_.now();  // The time for which it was held earns it no turn.
  }
  backlog_.revise(job.view.id);
  share_review_.on_work(job);
  wake_for_news();
}

void Dispatcher::reclaim(Assignment& task) {
  const Outlook outlook{
      grid_, *task.owner, {backlog_.queue_for(*task.owner, {}).slots}, clock_.now()};
  amend(task, [&] {
    end_turn(task);
    set_claim(task, outlook);
  });
}

void Dispatcher::pause_starts(bool paused) {
  grid_.starts_paused = paused;
  wake_for_news();
}

void Dispatcher::rank_anew(const Job& job) {
  backlog_.refile(job.view.id);
  wake();
}

std::optional<Duration> Dispatcher::size_of(const Job& job) {
  const Forecast forecast = grid_.estimator.prospect_of(job.view);
  double slots = backlog_.queue_for(job, {}).slots;
  if (const std::uint32_t most = job.view.terms.max_running; most > 0) {
    slots = std::min<double>(slots, most);
  }
  const double rounds = std::ceil(static_cast<double>(job.open_tasks) / slots);
  return forecast.known ? std::optional{(forecast.typical + turnaround) * rounds} : std::nullopt;
}

void Dispatcher::on_closed(JobId job) {
  turns_.forget(job);
  turns_.end(job, {}, clock_.now());
  grid_.estimator.on_closed(job);
}

void Dispatcher::recall(const HistoryRecord& record) {
  grid_.estimator.recall(record);
  placement_->recall(record);
  ++results_since_refiling_;
}

void Dispatcher::on_resources_changed() {
  share_review_.on_resources_changed();
  stragglers_.on_room_made();
  wake_for_news();
}

void Dispatcher::wake_for_news() {
  has_news_ = true;
  wake();
}

void Dispatcher::set_purchase(Job& job, Purchase purchase) {
  const bool changes_queue = purchase.reach() != job.purchase.reach();
  job.purchase = std::move(purchase);
  if (changes_queue) {
    backlog_.revise(job.view.id);
  }
}

void Dispatcher::pass() {
  pass_.ring_by(port_.plan_purchases(std::exchange(has_news_, false)));
  if (results_since_refiling_ * refiled_per_result >= std::max<std::size_t>(backlog_.lots(), 1)) {
    results_since_refiling_ = 0;
    backlog_.refile_all();
  }
  const Time now = clock_.now();
  for (const auto& stale : share_review_.run(now)) {
    amend(*stale.first, [&] { stale.first->claim = dated_back(stale.second, now); });
  }
  turns_.offer(now, [this](Job& job, const JobTurn& turn) { return give_turn(job, turn); });
  placement_->on_pass();
  pass_.ring_by(Pass{backlog_, grid_, *placement_, actions_, now}.run());
  make_room();
  pass_.ring_by(stragglers_.review(now));
  kept_.clear();
  for (const Reservation& reservation : std::exchange(grid_.reservations, {})) {
    kept_.emplace(reservation.request.job->id, reservation.resource);
  }
  const auto is_held_up = [](const auto& entry) { return entry.second->state != State::starting; };
  // Nothing starves while nothing runs, and a simulation must come to its end.
  if (assigned_ > 0 && (backlog_.lots() > 0 || std::ranges::any_of(stalled_, is_held_up))) {
    pass_.ring_by(std::min(turns_.next_time(), share_review_.next_time()));
  }
}

void Dispatcher::make_room() {
  const Restarts restarts = std::exchange(grid_.restarts, {});
  for (const Assignment* task : restarts.tasks) {
    Duration& longest = task->owner->longest_restarted;
    longest = std::max(longest, task->ran_until(clock_.now()));
    port_.restart(task->ticket, restarts.pressing);
    wake();
  }
}

const ResourceView* Dispatcher::kept_for(JobId job) const {
  const auto kept = kept_.find(job);
  return kept == kept_.end() ? nullptr : kept->second;
}

void Dispatcher::launch(Backlog::Taken taken, Choice choice, const Outlook& outlook) {
  const ResourceView& resource = *choice.resource;
  const JobView& job = outlook.job();
  bool starts = job.needs().cpus <= grid_.at(resource).idle_cores(resource);
  if (!starts && !job.needs().is_replica()) {
    starts = resource.capacity.pooled
                 ? outlook.room_at(resource).lacking == 0
                 : resource.threads[index_of(job.terms.job_class)] + job.needs().cpus <=
                       resource.capacity.cores;
  }
  Assignment& task = port_.launch(std::move(taken), std::move(choice));
  task.state = starts ? State::starting : State::queued;
  task.had_cores_at_once = starts;
  task.owner->turn.reset();
  task.owner->reserved_at = nullptr;
  task.owner->reserved_since = never;
  follow(task, outlook);
}

void Dispatcher::adopt(Assignment& task) {
  task.amended = true;  // It may have lent its cores through a client that is gone.
  follow(task, Outlook{grid_, *task.owner, {}, clock_.now()});
}

/// Replicas never end, so they are no part of what is ordered and learned from.
void Dispatcher::follow(Assignment& task, const Outlook& outlook) {
  const Time now = clock_.now();
  task.changed = now;
  if (task.job->needs().is_replica()) {
    task.claim = dated_back(outlook.claim(), now);
    return;
  }
  const Forecast& forecast = outlook.forecast();
  task.known = forecast.known;
  task.typical = forecast.typical;
  task.estimate = outlook.estimate_at(*task.resource);
  // After a restart, what the resource has is not known yet.
  task.memory = std::max({task.job->needs().memory, task.tries.memory,
                          std::min(outlook.request().memory, task.resource->capacity.memory)});
  task.usual_memory = forecast.memory;
  set_claim(task, outlook);
  share_review_.follow(task, outlook, now);
  count_placed(*task.owner, 1);
  grid_.at(*task.resource).add(task);
  stalled_.emplace(std::pair{task.job->id, task.ticket}, &task);
  ++assigned_;
  if (grid_.rules.binds_late && !grid_.rules.first_come) {
    stragglers_.watch(task, now);
  }
  placement_->on_placed(task);
}

void Dispatcher::set_claim(Assignment& task, const Outlook& outlook) {
  const Forecast& forecast = outlook.forecast();
  task.claim = dated_back(outlook.claim(), clock_.now());
  task.claim.time_left -= task.estimate.output;
  if (forecast.typical > Duration{}) {
    task.claim.least_run_time =
        std::min(task.claim.least_run_time * (task.estimate.cpu / forecast.typical),
                 task.claim.allowed * always_hopeful);
  }
}

void Dispatcher::count_placed(Job& job, int change) {
  const bool was_at_limit = job.is_at_limit();
  job.placed_tasks = change > 0 ? job.placed_tasks + 1 : job.placed_tasks - 1;
  if (job.is_at_limit() != was_at_limit) {
    backlog_.refile(job.view.id);
  }
}

void Dispatcher::set_state(Assignment& task, State state) {
  const Time now = clock_.now();
  Job& job = *task.owner;
  Occupancy& occupancy = grid_.at(*task.resource);
  occupancy.remove(task);
  grid_.shares.count(task, -1, now);
  if (task.state == State::running) {
    --job.running_tasks;
    job.served = now;
  }
  task.ran = task.ran_until(now);
  task.changed = now;
  task.state = state;
  grid_.shares.count(task, 1, now);
  occupancy.add(task);
  if (state == State::running) {
    ++job.running_tasks;
    stalled_.erase({job.view.id, task.ticket});
  } else {
    stalled_.emplace(std::pair{job.view.id, task.ticket}, &task);
  }
  wake();
}

void Dispatcher::on_started(Assignment& task) {
  if (!task.job->needs().is_replica()) {
    stragglers_.on_started(task, clock_.now());
    set_state(task, State::running);
    placement_->on_started(task, clock_.now());
  }
}

void Dispatcher::on_pause(Assignment& task, bool paused, JobId overtaker) {
  if (task.state != (paused ? State::running : State::paused)) {
    return;
  }
  set_state(task, paused ? State::paused : State::running);
  task.paused_for = overtaker;
  if (!paused) {
    return;
  }
  if (task.ran >= task.claim.turn_length) {
    end_turn(task);
  }
  turns_.watch(*task.owner, length_of(task.estimate.cpu, task.ran), clock_.now());
  if (!std::exchange(task.has_taught, true)) {
    grid_.estimator.on_progress(task, task.ran);
  }
}

void Dispatcher::on_withdrawn(const Assignment& task) {
  placement_->on_withdrawn(task, clock_.now());
}

void Dispatcher::on_reward(const Assignment& task, bool met) {
  if (!task.job->needs().is_replica()) {
    placement_->on_reward(task, met);
  }
}

void Dispatcher::on_grade(const Assignment& task, double spent) {
  if (!task.job->needs().is_replica()) {
    placement_->on_grade(task, spent);
  }
}

void Dispatcher::on_ended(Assignment& task, const Result* result) {
  wake();
  if (task.job->needs().is_replica()) {
    return;
  }
  const Time now = clock_.now();
  set_state(task, State::queued);
  grid_.at(*task.resource).remove(task);
  stalled_.erase({task.job->id, task.ticket});
  --assigned_;
  share_review_.forget(task, now);
  count_placed(*task.owner, -1);
  stragglers_.forget(task.ticket);
  stragglers_.on_room_made();
  end_turn(task);
  if (result != nullptr) {
    grid_.estimator.on_result(task, *result);
    ++results_since_refiling_;
    has_news_ = has_news_ || !task.known;
    if (grid_.has_market && result->ending.succeeded()) {
      task.owner->own_times.add(*task.resource, result->usage.wall);
    }
  }
  placement_->on_ended(task, result, now);
}

template <class Change>
void Dispatcher::amend(Assignment& task, Change change) {
  Occupancy& occupancy = grid_.at(*task.resource);
  occupancy.remove(task);
  grid_.shares.count(task, -1, clock_.now());
  change();
  grid_.shares.count(task, 1, clock_.now());
  occupancy.add(task);
  task.amended = true;
  repeat_amendment(task);
  wake();
}

void Dispatcher::repeat_amendment(const Assignment& task) {
  if (task.amended && !task.job->needs().is_replica()) {
    port_.tell(*task.resource, Amend{task.ticket, task.claim_at(clock_.now()), task.loans > 0,
                                     task.owner->view.terms.time_limit});
  }
}

void Dispatcher::lend(Assignment& task, Job& job) {
  // A little ahead of the task, or the rest of its array would take the cores and wait too.
  job.inherited = {.time_left = task.claim.time_left - turnaround,
                   .allowed = task.claim.allowed / 2,
                   .size = task.claim.size / 2,
                   .patience = task.claim.patience};
  backlog_.refile(job.view.id);
  amend(task, [&] { ++task.loans; });
}

void Dispatcher::end_loan(Assignment& task) {
  if (task.loans > 0) {
    amend(task, [&] { --task.loans; });
  }
}

/// A job that does not take it is watched again when it is next ranked or paused.
bool Dispatcher::give_turn(Job& job, const JobTurn& turn) {
  if (job.running_tasks > 0 || job.view.terms.front ||
      (job.inherited && job.inherited->time_left < forever)) {
    return false;
  }
  const auto stalled = stalled_.lower_bound({job.view.id, Ticket{}});
  if (stalled != stalled_.end() && stalled->first.first == job.view.id) {
    Assignment& task = *stalled->second;
    amend(task, [&] {
      task.claim.turn_time_left = turn.due - Time{};
      task.claim.turn_length = task.ran + turn.length;
    });
    return true;
  }
  if (!backlog_.has_tasks_of(job.view.id) || backlog_.queue_for(job, {}).candidates.empty()) {
    return false;
  }
  job.turn = turn;
  backlog_.refile(job.view.id);
  return true;
}

void Dispatcher::end_turn(Assignment& task) {
  if (std::exchange(task.claim.turn_length, {}) > Duration{}) {
    // Without a rest, wide jobs could take all of a small grid, turn after turn.
    const double share = 1.0 * task.job->needs().cpus / task.resource->capacity.cores;
    turns_.end(task.job->id, task.ran * share, clock_.now());
  }
}

}  // namespace gridq
