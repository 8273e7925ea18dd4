#include <algorithm>

#include "broker/forecast/rehearsal.hpp"

namespace gridq {
namespace {

/// Only so many jobs from the head of the order are tried as overtakers.
constexpr std::size_t most_overtakers = 16;
/// With more parts than this, the first order is taken to hold to the end.
constexpr std::size_t most_parts_reordered = 1000;

}  // namespace

/// Ranks change as deadlines come near and pass, so the jobs are put in order anew at such times.
void Rehearsal::play() {
  std::vector<Part*> open;
  open.reserve(parts_.size());
  for (Part& part : parts_) {
    open.push_back(&part);
  }
  orders_left_ = open.size() > most_parts_reordered ? 1 : orders_left_;
  for (bool is_first = true; !open.empty() && from_ < forever; from_ = until_) {
    orders_left_ = is_spent() && !is_first ? 0 : orders_left_ - 1;
    until_ = forever;
    sort(open);
    first_steps_ = std::exchange(is_first, false) ? steps_ : first_steps_;
    for (Part* part : open) {
      serve(*part);
    }
    std::erase_if(open, [](const Part* part) { return part->is_booked; });
  }
}

/// Fair share goes by use, so the rehearsal keeps accounts of its own and charges them as it goes.
void Rehearsal::copy_shares() {
  const auto differ = [](const Plan& one, const Plan& next) {
    return one.job->account != next.job->account;
  };
  if (std::ranges::adjacent_find(plans_, differ) == plans_.end()) {
    return;
  }
  shares_ = broker_.grid.shares;
  FairShare::Survey survey;
  for (Plan& plan : plans_) {
    plan.account = &shares_->account_of(plan.job->view.terms.user);
    if (plan.waiting > 0 && plan.slots >= 1) {
      survey.waiting.insert(plan.account);
    }
  }
  shares_->review(survey, now_);
  for (Plan& plan : plans_) {
    plan.account->running = {};
    plan.account = shares_->is_contested() ? plan.account : nullptr;
  }
  orders_left_ *= shares_->is_contested() ? 3 : 1;
  steps_ += static_cast<double>(plans_.size() + 4 * shares_->accounts().size());
}

void Rehearsal::charge(const Plan& plan, Duration core_time) const {
  if (Account* const account = plan.account) {
    account->placed = {};
    for (std::size_t scale = std::max<std::size_t>(plan.scale, 1) - 1; scale < account->used.size();
         ++scale) {
      account->used[scale] += core_time.value() / std::max(all_cores_, 1.0) / account->weight;
    }
  }
}

/// Users who share the grid are rehearsed as taking turns with all of it.
void Rehearsal::take_turns(std::span<Part* const> parts) {
  constexpr double turn_share = 0.08;
  const Plan* first = nullptr;
  for (const Part* part : parts) {
    const Plan& plan = *part->plan;
    if (part->task != nullptr || plan.account == nullptr || plan.slots < 1) {
      continue;
    }
    first = first != nullptr ? first : &plan;
    if (plan.account != first->account) {
      reorder_by(from_ + std::max(first->prospect.typical, from_ * turn_share));
      return;
    }
  }
}

void Rehearsal::rank(Part& part) const {
  Plan& plan = *part.plan;
  const JobView& job = plan.job->view;
  Duration ran;
  if (part.task != nullptr) {
    part.claim = part.task->claim_at(now_ + from_);
    ran = part.task->ran_until(now_);
  } else {
    // A claim goes by the rounds that are left, and the booked tasks are no longer among those.
    const double left = static_cast<double>(plan.waiting + plan.open_parts - 1) /
                        static_cast<double>(plan.job->open_tasks);
    part.claim = broker_.grid.claim_of(*plan.job, plan.prospect,
                                       std::max(plan.pool->slots, 1.0) / left, now_ + from_);
  }
  if (plan.account != nullptr && !job.terms.front) {
    plan.scale = FairShare::scale_of(*plan.account, plan.prospect.typical, part.claim);
    shares_->weigh(part.claim, *plan.job, plan.prospect.typical, plan.scale, now_, plan.account);
  }
  part.contender = {
      .rank = rank_of(part.claim, ran),
      .cpus = job.needs().cpus,
      .job = {AgentId{}, job.id},
      .length = gridq::length_of(plan.prospect.known ? plan.prospect.typical : Duration{}, ran),
      .no_pause = job.terms.no_pause};
}

Contest::Place Rehearsal::place_on_clock(Rank rank) const {
  rank.key += rank.band == Band::timely ? from_ : Duration{};
  return {{}, rank.band, rank.key};
}

void Rehearsal::sort(std::vector<Part*>& parts) {
  Contest contest;
  for (Part* part : parts) {
    rank(*part);
    part->plan->passed = nullptr;
    contest.enter(part->contender.rank);
  }
  std::vector<Part*> waiting;
  for (Part* part : parts) {
    part->order = {contest.place_of(part->contender.rank), part->plan->job->view.id,
                   part->task != nullptr ? 0 : 1};
    if (part->task == nullptr) {
      waiting.push_back(part);
    }
  }
  const auto by_order = [](const Part* one, const Part* other) {
    return one->order < other->order;
  };
  const auto head =
      waiting.begin() + static_cast<std::ptrdiff_t>(std::min(waiting.size(), most_overtakers));
  std::partial_sort(waiting.begin(), head, waiting.end(), by_order);
  waiting.erase(head, waiting.end());
  for (Part* part : parts) {
    if (part->has_cores) {
      put_behind_overtakers(*part, waiting, contest);
    }
  }
  std::stable_sort(parts.begin(), parts.end(), by_order);
  steps_ += 2 * static_cast<double>(parts.size());

  take_turns(parts);
  bool follows_other_bands = false;
  for (const Part* part : parts) {
    const Rank& rank = part->contender.rank;
    if (part->task == nullptr && rank.band == Band::timely && !rank.due && follows_other_bands) {
      reorder_by(from_ + part->claim.patience);
    }
    follows_other_bands = follows_other_bands || rank.band != Band::timely;
  }
}

/// A task that has cores keeps them, unless a waiting job may overtake it.
void Rehearsal::put_behind_overtakers(Part& part, std::span<Part* const> waiting,
                                      const Contest& contest) {
  Machine& machine = machines_[part.task->resource->index];
  machine.unbooked_cores += part.task->threads();
  part.order = {{Duration{} - forever, {}, {}}, {}, 0};
  if (broker_.grid.rules.first_come || !machine.resource->capacity.pauses) {
    return;
  }
  for (const Part* other : waiting) {
    if (overtakes(other->contender, part.contender, contest) &&
        std::ranges::binary_search(other->plan->pool->machines, &machine)) {
      part.order = other->order;
      ++std::get<int>(part.order);
    }
  }
}

void Rehearsal::reorder_by(Duration time) {
  if (orders_left_ <= 0) {
    return;
  }
  // A little later than the change, so that it has taken place and others near it have too.
  until_ = std::min(until_, std::max(time, from_) * 1.01 + turnaround);
}

/// With it go the jobs whose turn had come and that waited only for it.
void Rehearsal::serve(Part& first) {
  std::vector<Part*> freed;
  for (Part* part = &first; part != nullptr;) {
    Plan& plan = *part->plan;
    if (plan.blockers > 0 && part->task == nullptr) {
      plan.passed = part;
    } else if (part->task != nullptr ? book_task(*part) : book_waiting(*part)) {
      part->is_booked = true;
      if (--plan.open_parts == 0) {
        release_dependants(plan, freed);
      }
    }
    part = freed.empty() ? nullptr : freed.back();
    freed.resize(freed.size() - (part != nullptr ? 1 : 0));
  }
}

void Rehearsal::release_dependants(const Plan& plan, std::vector<Part*>& freed) {
  using Basis = EndForecast::Basis;
  const auto release = [&](Plan& later) {
    later.ready = std::max(later.ready, plan.end);
    later.basis =
        std::max(later.basis, plan.basis == Basis::no_history ? Basis::rough : plan.basis);
    if (--later.blockers == 0 && later.passed != nullptr) {
      freed.push_back(std::exchange(later.passed, nullptr));
    }
  };
  for (const JobId id : plan.job->dependants) {
    if (Plan* const later = find_plan(id); later != nullptr && later->blockers > 0) {
      release(*later);
    }
  }
  for (const JobId id : plan.job->task_dependants) {
    if (Plan* const later = find_plan(id);
        later != nullptr && later->blockers > 0 && !later->job->gated.empty()) {
      release(*later);
    }
  }
  // No job knows of the newcomer.
  for (auto times =
           newcomer_ == nullptr ? 0 : std::ranges::count(newcomer_->blockers, plan.job->view.id);
       times > 0; --times) {
    release(plans_.back());
  }
}

}  // namespace gridq
