#include "resource/run_queue.hpp"

#include <algorithm>
#include <numeric>

#include "resource/divide_cores.hpp"

namespace gridq {
namespace {

/// A job that has outlasted its class's mean is taken to need this share of the mean yet.
constexpr double overrun_share = 0.1;
/// Demoted jobs keep their memory, so only this many threads of a class a core may make way for
/// others.
constexpr std::uint32_t most_demoted_per_core = 4;

}  // namespace

RunQueue::RunQueue(const AgentSettings& settings, const Capacity& capacity,
                   std::unique_ptr<Sharing> sharing, Clock& clock, Executor& executor,
                   std::function<void(Ticket)> on_start)
    : allocation_(sharing->order() == Sharing::Order::equal ? Allocation::provisioning
                                                            : settings.allocation),
      cores_(capacity.cores),
      sharing_(std::move(sharing)),
      clock_(clock),
      executor_(executor),
      on_start_(std::move(on_start)),
      lanes_(settings.classes.size() + 1),
      demoted_(settings.classes.size()),
      allotments_(lanes_.size()),
      memory_(capacity.memory),
      gpus_(capacity.gpus),
      free_memory_(capacity.memory),
      free_gpus_(capacity.gpus),
      service_(settings.classes.size()),
      load_{std::vector<ClassLoad>(settings.classes.size()), static_cast<double>(cores_)},
      shares_(lanes_.size(), 1) {
  std::iota(free_gpus_.begin(), free_gpus_.end(), 0);
}

RunQueue::Line& RunQueue::line_of(const Job& job) {
  if (job.lane == replica_lane()) {
    return replicas_.waiting;
  }
  return job.lane == spare_lane() ? demoted_[index_of(job.terms.job_class)].waiting
                                  : lanes_[job.lane].waiting;
}

RunQueue::Job& RunQueue::line_up(Ticket ticket, const Terms& terms) {
  const Sharing::Order order = sharing_->order();
  Job& job = jobs_[ticket];
  job = {.ticket = ticket,
         .terms = terms,
         .rank = {order == Sharing::Order::deadline ? terms.deadline : never, ++arrivals_},
         .lane = order == Sharing::Order::equal ? 0 : index_of(terms.job_class)};
  job.lane = terms.needs.is_replica() ? replica_lane() : job.lane;
  line_of(job).emplace(job.rank, &job);
  return job;
}

void RunQueue::add(Ticket ticket, const Terms& terms) {
  line_up(ticket, terms);
  rebalance();
}

void RunQueue::add_running(Ticket ticket, Terms terms) {
  // The resource may have had more when the job started.
  terms.needs.memory = std::min(terms.needs.memory, free_memory_);
  terms.needs.gpus = std::min(terms.needs.gpus, static_cast<std::uint32_t>(free_gpus_.size()));
  advance();
  occupy(line_up(ticket, terms));
  rebalance();
}

void RunQueue::remove_waiting(Ticket ticket) {
  const Job& job = jobs_.at(ticket);
  line_of(job).erase(job.rank);
  jobs_.erase(ticket);
  rebalance();
}

void RunQueue::on_stopping(Ticket ticket) {
  if (jobs_.at(ticket).lane == replica_lane()) {
    replicas_.stopping.insert(ticket);
  }
}

void RunQueue::give_back(const Job& job) {
  free_memory_ += job.terms.needs.memory;
  free_gpus_.insert(free_gpus_.end(), job.gpus.begin(), job.gpus.end());
  std::ranges::sort(free_gpus_);
}

Duration RunQueue::on_exit(Ticket ticket, bool succeeded, std::optional<Duration> measured) {
  advance();
  Job& job = jobs_.at(ticket);
  give_back(job);
  if (job.lane == replica_lane()) {
    replicas_.running.erase(job.rank);
    replicas_.stopping.erase(ticket);
    jobs_.erase(ticket);
    rebalance();
    return {};
  }
  const Duration attained = measured.value_or(leave(job));
  // A job that ended early tells nothing of how long jobs take, so failing never looks fast.
  Average& service = service_[index_of(job.terms.job_class)];
  if (succeeded || (service.known() && attained.value() > service.mean())) {
    service.add(std::max(attained.value(), 1e-9));
  }
  load_.departed = index_of(job.terms.job_class);
  sharing_->on_departure(ticket, job.terms.deadline, survey(), clock_.now());
  jobs_.erase(ticket);
  rebalance();
  return attained;
}

void RunQueue::on_reward(Ticket ticket, bool met) {
  sharing_->on_reward(ticket, met, jobs_.contains(ticket));
}

void RunQueue::advance() {
  const Duration elapsed = clock_.now() - advanced_;
  advanced_ = advanced_ + elapsed;
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    if (allotments_[i].threads > 0) {
      lanes_[i].progress += elapsed * (allotments_[i].cores / allotments_[i].threads);
    }
  }
}

void RunQueue::rebalance() {
  advance();
  if (sharing_->order() == Sharing::Order::deadline) {
    for (std::size_t lane = 0; lane < spare_lane(); ++lane) {
      demote_hopeless(lane);
    }
  }
  start_what_fits();
  if (sharing_->order() != Sharing::Order::equal) {
    sharing_->apportion(survey(), shares_);
  }
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    allotments_[i].share = shares_[i];
  }
  divide_cores(cores_, allocation_, allotments_);
  apportion();
}

/// To the jobs' own accounts replicas are outside load, so only the executor hears of their lane.
void RunQueue::apportion() {
  if (replicas_.running.empty()) {
    executor_.apportion(allotments_);
    return;
  }
  std::uint32_t threads = 0;
  double reserved = 0;
  for (const auto& [rank, replica] : replicas_.running) {
    threads += replica->terms.needs.cpus;
    reserved += replica->terms.needs.reserved_cores();
  }
  std::vector<Allotment> lanes = allotments_;
  add_replica_lane(cores_, allocation_, threads, reserved, lanes);
  executor_.apportion(lanes);
}

bool RunQueue::fits_beside_replicas(const Needs& needs) const {
  Needs all = needs;
  for (const Line* line : {&replicas_.waiting, &replicas_.running}) {
    for (const auto& [rank, replica] : *line) {
      if (!replicas_.stopping.contains(replica->ticket)) {
        all.memory += replica->terms.needs.memory;
        all.gpus += replica->terms.needs.gpus;
      }
    }
  }
  return all.memory <= memory_ && all.gpus <= gpus_;
}

Duration RunQueue::expected_service(const Job& job) const {
  return job.terms.service > Duration{} ? job.terms.service
                                        : service(index_of(job.terms.job_class));
}

bool RunQueue::is_hopeless(const Job& job, Duration attained) const {
  const Duration mean = expected_service(job);
  const Duration left = std::max(mean - attained, mean * overrun_share) + job.terms.return_time;
  return sharing_->demotes(job.terms.deadline - clock_.now(), left);
}

void RunQueue::demote_hopeless(std::size_t lane) {
  auto& [waiting, running, progress] = lanes_[lane];
  while (!waiting.empty() && is_hopeless(*waiting.begin()->second, {})) {
    waiting.begin()->second->lane = spare_lane();
    demoted_[lane].waiting.insert(waiting.extract(waiting.begin()));
  }
  for (auto next = running.begin(); next != running.end();) {
    Job& job = *(next++)->second;
    const Time last_chance =
        job.terms.deadline - job.terms.return_time - expected_service(job) * overrun_share;
    if (is_hopeless(job, progress - job.baseline) &&
        demoted_[lane].threads < most_demoted_per_core * cores_) {
      enter(job, spare_lane(), leave(job));
      executor_.move(job.ticket, spare_lane());
    } else if (last_chance > clock_.now() && jobs_.size() > 1) {
      review_.ring_by(last_chance + Duration{1e-6});
    }
  }
}

bool RunQueue::has_slot(const Job& job) const {
  const std::uint32_t taken = job.lane == spare_lane()
                                  ? demoted_[index_of(job.terms.job_class)].threads
                                  : allotments_[job.lane].threads;
  return sharing_->order() == Sharing::Order::equal || taken + job.terms.needs.cpus <= cores_;
}

bool RunQueue::has_memory_and_gpus(const Job& job) const {
  return job.terms.needs.memory <= free_memory_ && job.terms.needs.gpus <= free_gpus_.size();
}

RunQueue::Job* RunQueue::first_with_a_slot(const std::optional<Rank>& blocked) const {
  const auto may_take_scarce = [&](const Job& job) {
    const bool needs_none = job.terms.needs.memory == Bytes{} && job.terms.needs.gpus == 0;
    return needs_none || !blocked || job.rank < *blocked;
  };
  Job* first = nullptr;
  for (std::size_t i = 0; i < spare_lane(); ++i) {
    for (const Line* line : {&lanes_[i].waiting, &demoted_[i].waiting}) {
      const auto found = std::ranges::find_if(
          *line, may_take_scarce, [](const auto& entry) -> const Job& { return *entry.second; });
      Job* const head = found == line->end() ? nullptr : found->second;
      if (head != nullptr && has_slot(*head) && (first == nullptr || head->rank < first->rank)) {
        first = head;
      }
    }
  }
  return first;
}

/// Returns whether none is left waiting.
bool RunQueue::start_replicas() {
  for (auto next = replicas_.waiting.begin(); next != replicas_.waiting.end();) {
    if (Job& replica = *(next++)->second;
        replicas_.stopping.empty() && has_memory_and_gpus(replica)) {
      start(replica);
    }
  }
  return replicas_.waiting.empty();
}

void RunQueue::start_what_fits() {
  // Once a job waits for memory or GPUs, none behind it may take any, or it could wait for ever.
  std::optional<Rank> blocked;
  if (!start_replicas()) {
    blocked = Rank{Time{} - forever, 0};
  }
  while (Job* const next = first_with_a_slot(blocked)) {
    if (has_memory_and_gpus(*next)) {
      start(*next);
    } else {
      blocked = next->rank;
    }
  }
}

void RunQueue::occupy(Job& job) {
  line_of(job).erase(job.rank);
  free_memory_ -= job.terms.needs.memory;
  job.gpus.assign(free_gpus_.begin(), free_gpus_.begin() + job.terms.needs.gpus);
  free_gpus_.erase(free_gpus_.begin(), free_gpus_.begin() + job.terms.needs.gpus);
  if (job.lane == replica_lane()) {
    replicas_.running.emplace(job.rank, &job);
  } else {
    enter(job, job.lane, {});
  }
}

void RunQueue::start(Job& job) {
  occupy(job);
  executor_.start(job.ticket, job.lane, job.gpus);
  on_start_(job.ticket);
}

void RunQueue::enter(Job& job, std::size_t lane, Duration attained) {
  job.lane = lane;
  job.baseline = lanes_[lane].progress - attained;
  lanes_[lane].running.emplace(job.rank, &job);
  allotments_[lane].threads += job.terms.needs.cpus;
  demoted_[index_of(job.terms.job_class)].threads +=
      lane == spare_lane() ? job.terms.needs.cpus : 0;
}

/// Returns the service that the job has had.
Duration RunQueue::leave(Job& job) {
  lanes_[job.lane].running.erase(job.rank);
  allotments_[job.lane].threads -= job.terms.needs.cpus;
  demoted_[index_of(job.terms.job_class)].threads -=
      job.lane == spare_lane() ? job.terms.needs.cpus : 0;
  return lanes_[job.lane].progress - job.baseline;
}

const Load& RunQueue::survey() {
  const auto earliest = [](const Line& jobs) {
    return jobs.empty() ? never : jobs.begin()->first.first;
  };
  for (std::size_t i = 0; i < spare_lane(); ++i) {
    const Lane& lane = lanes_[i];
    load_.classes[i] = {
        .jobs = lane.waiting.size() + lane.running.size(),
        .earliest_deadline = std::min(earliest(lane.waiting), earliest(lane.running)),
        .service = service(i)};
  }
  return load_;
}

}  // namespace gridq
