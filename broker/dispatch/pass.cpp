#include "broker/dispatch/pass.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "broker/dispatch/means.hpp"
#include "broker/dispatch/restarts.hpp"
namespace gridq {
namespace {

/// Of a large grid, a task without room looks at so many resources for its reservation.
constexpr std::size_t most_compared = 16;
constexpr std::size_t most_passed_over = 64;

/// If only some candidates have the memory that the task's program has used before: those.
std::vector<const ResourceView*> roomy_candidates(const Outlook& task,
                                                  const Backlog::Queue& queue) {
  std::vector<const ResourceView*> roomy;
  if (const Bytes memory = task.request().memory; memory > queue.least_memory) {
    std::ranges::copy_if(
        queue.candidates, std::back_inserter(roomy),
        [&](const ResourceView* resource) { return resource->capacity.memory >= memory; });
  }
  return roomy;
}

}  // namespace

Time Pass::run() {
  std::vector<Cursor> cursors;
  Contest contest;
  contest.enter({Band::timely, backlog_.latest_due() - now_, true});
  for (Backlog::Queue* queue : backlog_.queues()) {
    if (grid_.starts_paused && !queue->shape->requirements.needs.is_replica()) {
      continue;
    }
    for (const Band band : {Band::timely, Band::late, Band::untimed}) {
      if (Cursor cursor{queue, band}; !queue->candidates.empty() && settle_on(cursor, {})) {
        contest.enter(cursor.rank);
        cursors.push_back(cursor);
      }
    }
  }
  const auto place = [&](Cursor& cursor) {
    // Replicas of services have been promised their room.
    const bool is_replica = cursor.queue->shape->requirements.needs.is_replica();
    cursor.deferrals = 0;
    cursor.place =
        contest.place_of(is_replica ? Rank{Band::timely, Duration{} - forever} : cursor.rank);
  };
  std::ranges::for_each(cursors, place);
  std::make_heap(cursors.begin(), cursors.end());
  while (!cursors.empty() && again_ > now_) {
    std::pop_heap(cursors.begin(), cursors.end());
    Cursor& cursor = cursors.back();
    if (backlog_.has_priorities() && defer(cursor, cursors)) {
      std::push_heap(cursors.begin(), cursors.end());
      continue;
    }
    const Backlog::Position position = cursor.entry->position();
    const Then then = serve(cursor);
    if (then == Then::stop) {
      break;
    }
    if (then == Then::same_lot || (then == Then::next_lot && settle_on(cursor, position))) {
      place(cursor);
      std::push_heap(cursors.begin(), cursors.end());
    } else {
      cursors.pop_back();
    }
  }
  return again_;
}

Outlook Pass::outlook_of(const Cursor& cursor) const {
  const Backlog::Queue& queue = *cursor.queue;
  const Backlog::Lot& lot = cursor.entry->lot;
  return {grid_,
          *lot.job,
          {queue.slots, queue.tasks[static_cast<std::size_t>(cursor.band)], lot.tasks.size(),
           lot.tries.memory},
          now_};
}

/// Moves it to the next lot that is still in its band. Returns whether there is one.
bool Pass::settle_on(Cursor& cursor, const std::optional<Backlog::Position>& after) {
  const auto& line = cursor.queue->bands[static_cast<std::size_t>(cursor.band)];
  for (auto next = after ? line.upper_bound(*after) : line.begin(); next != line.end();) {
    cursor.entry = (next++)->second;
    cursor.latest.followers = 0;
    cursor.rank = outlook_of(cursor).rank();
    if (cursor.rank.band == cursor.band) {
      return true;
    }
    backlog_.refile(*cursor.entry);
    if (after || cursor.rank.band < cursor.band) {
      again_ = now_;  // The cursor of its new band may be past it, so the walk starts anew.
    }
  }
  return false;
}

/// Puts it behind a lot of its user with a higher priority, if there is one. That lot keeps its own
/// place, so priorities gain nothing over other users.
bool Pass::defer(Cursor& cursor, std::span<const Cursor> others) {
  const auto goes_first = [&](const Cursor& other) {
    return other.rank.user == cursor.rank.user && other.rank.priority > cursor.rank.priority &&
           (other.band == Band::timely || !cursor.rank.has_deadline_at_stake());
  };
  const auto first = std::ranges::find_if(others, goes_first);
  if (first == others.end()) {
    return false;
  }
  cursor.place = first->place;
  cursor.deferrals = first->deferrals + 1;
  return true;
}

bool Pass::is_over_cap(const Job& job) {
  const Needs& needs = job.view.needs();
  const Account* const account = job.account;
  if (needs.is_replica()) {
    return false;
  }
  if (!account->settings.allows(needs) || (needs.gpus > 0 && short_of_gpus_.contains(account))) {
    return true;
  }
  if (account->lacks_gpus_for(needs)) {
    short_of_gpus_.insert(account);
    return true;
  }
  if (account->lacks_cpus_for(needs)) {
    short_of_cpus_.insert(account);
  }
  return short_of_cpus_.contains(account);
}

Pass::Then Pass::serve(Cursor& cursor) {
  Backlog::Entry& entry = *cursor.entry;
  Job& job = *entry.lot.job;
  for (std::uint64_t left = entry.lot.tasks.size(); left > 0 && job.may_start(); --left) {
    backlog_.update_candidates(*cursor.queue);
    if (cursor.queue->candidates.empty() || is_over_cap(job)) {
      return Then::next_queue;
    }
    actions_.measure(job, entry.lot.tasks.first());
    const Outlook task = outlook_of(cursor);
    std::variant<Choice, Then> chosen = choose(cursor, task);
    if (const Then* const then = std::get_if<Then>(&chosen)) {
      return *then;
    }
    const bool had_turn = job.turn.has_value();
    launch(entry, std::get<Choice>(std::move(chosen)), task);
    if (had_turn && left > 1) {
      backlog_.refile(entry);  // A turn is for one task.
      again_ = now_;
      return Then::next_queue;
    }
    if (left > 1 && grid_.shares.is_contested()) {
      cursor.rank = outlook_of(cursor).rank();  // Its user has more now.
      return Then::same_lot;
    }
  }
  return Then::next_lot;
}

std::variant<Choice, Pass::Then> Pass::choose(Cursor& cursor, const Outlook& task) {
  if (cursor.latest.followers > 0) {
    --cursor.latest.followers;
    return cursor.latest;
  }
  const Job& job = *cursor.entry->lot.job;
  const std::vector<const ResourceView*> roomy = roomy_candidates(task, *cursor.queue);
  Candidates candidates = roomy.empty() ? cursor.queue->candidates : roomy;
  WithinMeans within;
  if (grid_.has_market && !job.view.needs().is_replica()) {
    within = within_means(job, task, candidates, now_);
    candidates = within.candidates;
  }
  if (candidates.empty()) {
    return pass_over(cursor, Then::next_queue, within.is_particular);
  }
  Decision decision = decide(task, candidates);
  if (const Hold* held = std::get_if<Hold>(&decision)) {
    return pass_over(cursor, hold(cursor, task, candidates, *held), within.is_particular);
  }
  // A permit or a budget is for so many tasks, and a worker's time may run out.
  const Choice& choice = std::get<Choice>(decision);
  if (choice.followers > 0 && !within.is_particular) {
    cursor.latest = choice;
  }
  return std::get<Choice>(std::move(decision));
}

/// What holds up a task for reasons of its own need not hold up the rest of its queue.
Pass::Then Pass::pass_over(Cursor& cursor, Then otherwise, bool is_particular) {
  return otherwise == Then::next_queue && is_particular && ++cursor.passed_over < most_passed_over
             ? Then::next_lot
             : otherwise;
}

Decision Pass::decide(const Outlook& task, Candidates candidates) {
  const Needs& needs = task.job().needs();
  if (needs.is_replica()) {
    return Choice{.resource = candidates.front(), .rationale = {.candidates = 1}};
  }
  std::vector<const ResourceView*> permitted;
  if (!grid_.rules.binds_late && (task.request().memory > Bytes{} || needs.gpus > 0)) {
    std::ranges::copy_if(
        candidates, std::back_inserter(permitted),
        [&](const ResourceView* resource) { return task.room_at(*resource).permitted; });
    if (permitted.empty()) {
      return Hold{.reason = Hold::Reason::no_room};
    }
    candidates = permitted;
  }
  Decision decision = placement_.place(task, candidates, now_);
  if (auto* const choice = std::get_if<Choice>(&decision)) {
    choice->rationale.candidates = static_cast<std::uint32_t>(candidates.size());
  }
  return decision;
}

void Pass::launch(Backlog::Entry& entry, Choice choice, const Outlook& task) {
  for (Reservation& reservation : grid_.reservations) {
    if (reservation.resource == choice.resource) {
      const Needs taken = task.taken_from(reservation);
      Needs& spare = reservation.spare;
      spare = {spare.cpus - std::min(taken.cpus, spare.cpus),
               spare.memory - std::min(taken.memory, spare.memory),
               spare.gpus - std::min(taken.gpus, spare.gpus)};
    }
  }
  if (grid_.has_market && !task.job().needs().is_replica()) {
    choice.allowance = pay_for(*entry.lot.job, task, *choice.resource);
  }
  actions_.launch(backlog_.take_one(entry), std::move(choice), task);
}

Pass::Then Pass::hold(Cursor& cursor, const Outlook& task, Candidates candidates,
                      const Hold& hold) {
  GRIDQ_CHECK(hold.until > now_);
  again_ = std::min(again_, hold.until);
  if (hold.reason == Hold::Reason::policy) {
    return Then::next_queue;
  }
  const DispatchRules& rules = grid_.rules;
  if (hold.reason == Hold::Reason::no_room) {
    if (rules.reservations == 0) {
      return Then::stop;
    }
    grid_.restarts = choose_restarts(grid_, task, candidates, now_);
    if (!grid_.restarts.tasks.empty()) {
      return Then::stop;
    }
    Job& job = *cursor.entry->lot.job;
    const bool was_kept_out = task.was_kept_out();
    const Needs& needs = job.view.needs();
    if (rules.first_come || was_kept_out || needs.cpus > 1 || needs.gpus > 0) {
      reserve(job, task, candidates);
    }
    if (!rules.first_come) {
      // Its own rank rises as it waits, and those of the tasks that run fall.
      const Duration waited = now_ - job.served;
      const Duration holds =
          std::min(rank_holds_for(task.claim(), {}), std::max(waited, Duration{1}));
      again_ = std::min(again_, strictly_after(now_, std::max({holds, waited / 8, turnaround})));
    }
    if (!was_kept_out) {
      return Then::next_queue;
    }
  }
  if (hold.reason == Hold::Reason::suited && ++cursor.passed_over < most_passed_over) {
    return Then::next_lot;
  }
  return ++cursor.passed < rules.depth ? Then::next_lot : Then::next_queue;
}

/// On the resource that will have room soonest. It stays where it is unless another is much better.
void Pass::reserve(Job& job, const Outlook& task, Candidates candidates) {
  std::vector<Reservation>& reservations = grid_.reservations;
  const auto is_candidate = [&](const ResourceView* resource) {
    return std::ranges::binary_search(candidates, resource->index, {}, &ResourceView::index);
  };
  if (std::ranges::count_if(reservations, is_candidate, &Reservation::resource) >=
      static_cast<std::ptrdiff_t>(grid_.rules.reservations)) {
    return;
  }
  job.reserved_since = std::min(job.reserved_since, now_);
  // Tasks that were let in since must not keep the window open for yet more.
  const Time older_than = grid_.rules.first_come ? never : job.reserved_since;
  std::optional<Reservation> best;
  Duration soonest = forever;
  const auto consider = [&](const ResourceView* resource, double bias) {
    if (std::ranges::count(reservations, resource, &Reservation::resource) > 0) {
      return;
    }
    const Occupancy::Opening opening =
        grid_.at(*resource).opening_for(task.request(), *resource, older_than, now_);
    if (!best || opening.wait * bias < soonest) {
      soonest = opening.wait * bias;
      best = {resource, task.request(), opening.wait_for_older, opening.spare};
    }
  };
  if (job.reserved_at != nullptr && is_candidate(job.reserved_at)) {
    consider(job.reserved_at, grid_.rules.first_come ? 1 : 0.5);
  }
  const std::size_t compared = std::min(candidates.size(), most_compared);
  const auto first = static_cast<std::size_t>(job.view.id);
  for (std::size_t i = 0; i < compared; ++i) {
    consider(candidates[(first + i * candidates.size() / compared) % candidates.size()], 1);
  }
  if (best) {
    job.reserved_at = best->resource;
    reservations.push_back(*best);
  }
}

}  // namespace gridq
