#include "broker/dispatch/share_review.hpp"

#include <algorithm>

namespace gridq {
namespace {

/// Each task that comes or goes pays for looking at this many tasks, users or resources.
constexpr std::size_t looks_per_event = 8;
/// A resource hears of a handicap that has changed by this factor. That of a task without cores
/// decides when it gets them, and so must be more exact.
constexpr double drift_while_running = 1.25;
constexpr double drift_while_stalled = 1.03;

}  // namespace

void ShareReview::add_up_resources() {
  cores_ = memory_ = gpus_ = 0;
  for (const ResourceState& resource : roster_.resources()) {
    if (resource.usable() || resource.outstanding > 0) {
      const double speed = grid_.estimator.speed_of(resource.family_id());
      cores_ += resource.capacity.cores * speed;
      memory_ += resource.capacity.memory.real() * speed;
      gpus_ += resource.capacity.gpus * speed;
    }
  }
  totals_are_stale_ = false;
}

/// Of whichever it takes most of: cores, memory or GPUs.
double ShareReview::portion_of(const Assignment& task) const {
  const double speed = grid_.estimator.speed_of(task.resource->family_id());
  const auto part = [&](double needed, double all) {
    return all > 0 ? std::min(needed * speed / all, 1.0) : 0;
  };
  const Needs& needs = task.job->needs();
  return std::max({part(needs.cpus, cores_), part(needs.memory.real(), memory_),
                   part(needs.gpu_amount(), gpus_)});
}

void ShareReview::follow(Assignment& task, const Outlook& outlook, Time now) {
  if (totals_are_stale_) {
    add_up_resources();
  }
  task.portion = portion_of(task);
  task.scale =
      FairShare::scale_of(*task.owner->account, outlook.forecast().typical, outlook.claim());
  grid_.shares.count(task, 1, now);
  tasks_.emplace(std::pair{task.job->id, task.ticket}, &task);
  on_work(*task.owner);
  ++events_;
}

void ShareReview::forget(Assignment& task, Time now) {
  grid_.shares.count(task, -1, now);
  tasks_.erase({task.job->id, task.ticket});
  is_stale_ = is_stale_ || (task.owner->account->tasks == 0 && grid_.shares.is_contested());
  ++events_;
}

FairShare::Survey ShareReview::survey(Time now) {
  FairShare::Survey survey;
  // Nothing is forgiven just because a broker has restarted, and has yet to find its resources.
  const bool is_down = std::ranges::none_of(roster_.resources(), &ResourceState::usable);
  for (const Backlog::Queue* queue : backlog_.queues()) {
    const Needs& needs = queue->shape->requirements.needs;
    const Account& account = grid_.shares.account_of(queue->shape->user);
    if ((is_down || !queue->candidates.empty()) && !needs.is_replica() &&
        !account.lacks_cpus_for(needs) && !account.lacks_gpus_for(needs)) {
      survey.waiting.insert(&account);
    }
  }
  double portions = 0;
  for (const auto& [id, task] : tasks_) {
    grid_.shares.count(*task, -1, now);
    task->portion = portion_of(*task);
    grid_.shares.count(*task, 1, now);
    portions += task->portion;
    survey.mean_length += std::max(task->estimate.cpu, task->ran_until(now)) * task->portion;
    if (task->state == Assignment::State::paused || task->state == Assignment::State::queued) {
      survey.waiting.insert(task->owner->account);
    }
  }
  survey.mean_length = portions > 0 ? survey.mean_length / portions : Duration{};
  return survey;
}

std::vector<std::pair<Assignment*, Claim>> ShareReview::run(Time now) {
  const std::size_t looks =
      tasks_.size() + grid_.shares.accounts().size() + roster_.resources().size();
  if (!is_stale_ && events_ * looks_per_event < looks && now < next_time()) {
    return {};
  }
  is_stale_ = false;
  events_ = 0;
  add_up_resources();
  grid_.shares.review(survey(now), now);
  next_ = strictly_after(now, std::max(grid_.shares.review_interval(), Duration{1}));

  std::vector<std::pair<Assignment*, Claim>> stale;
  for (const auto& [id, task] : tasks_) {
    Claim claim = task->claim_at(now);
    if (!task->owner->view.terms.front) {
      grid_.shares.weigh(claim, *task->owner, task->estimate.cpu, task->scale, now);
    }
    const bool runs = task->state == Assignment::State::running;
    const auto [low, high] = std::minmax(claim.handicap, task->claim.handicap);
    const bool matters = claim.time_left < forever && claim.borrows != task->claim.borrows;
    if (matters || high > low * (runs ? drift_while_running : drift_while_stalled)) {
      stale.emplace_back(task, claim);
    }
  }
  return stale;
}

}  // namespace gridq
