#include "sim/runtime/cpu.hpp"

#include <simgrid/Exception.hpp>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Exec.hpp>
#include <simgrid/s4u/Host.hpp>

#include <csignal>

#include "sim/runtime/reach.hpp"

namespace gridq::sim {
namespace {

namespace s4u = simgrid::s4u;

/// SimGrid aborts on a priority of 0.
constexpr double lowest_priority = 1e-6;

}  // namespace

struct Cpu::Job {
  Ticket ticket{};
  Program program;
  AttemptId attempt;
  std::uint32_t threads = 1;
  std::size_t lane = 0;
  Time started;
  s4u::ExecPtr exec;
  double priority = 0;
  bool stopped = false;
  bool crashed = false;
  bool suspended = false;
  bool has_worker = false;
  /// Of each thread, as of when its execution began.
  Work work_left;
  bool timed_out = false;
  /// When its time limit is reached, or while it is suspended how much of that is left.
  Time limit = never;
  Duration time_left = forever;
  Bytes memory_request;
  /// Set if it was ended for its memory.
  std::optional<Ending> outgrown;
};

/// An endless execution that takes up the cores which a reservation leaves idle. SimGrid's own
/// bound on an execution cannot change while it runs.
struct Cpu::Idler {
  s4u::ExecPtr exec;
  double priority = 0;

  /// SimGrid signals a cancelled execution once more, and must still find it then.
  std::vector<s4u::ExecPtr> cancelled;
  Time last_cancelled;

  void set_priority(s4u::Host& host, double wanted, Time now) {
    if (std::exchange(priority, wanted) == wanted) {
      return;
    }
    if (wanted == 0) {
      if (std::exchange(last_cancelled, now) < now) {
        cancelled.clear();
      }
      // Not suspended, since SimGrid ignores an execution's second suspension.
      exec->cancel();
      cancelled.push_back(std::exchange(exec, nullptr));
      return;
    }
    if (!exec) {
      exec = s4u::Exec::init()->set_flops_amount(1e30)->set_host(&host);
      exec->set_thread_count(host.get_core_count())->start();
    }
    exec->update_priority(wanted);
  }
};

Cpu::Cpu(s4u::Host& host, const AgentConfig& config, const std::vector<WorkloadConfig>& workloads,
         Calendar& calendar, Workers& workers, Events events)
    : host_(host),
      config_(config),
      workloads_(workloads),
      calendar_(calendar),
      workers_(workers),
      events_(std::move(events)),
      idler_(std::make_unique<Idler>()) {}

Cpu::~Cpu() = default;

Speed Cpu::speed() const { return Speed{host_.get_speed() * host_.get_available_speed()}; }

void Cpu::account() {
  const Duration busy = (calendar_.now() - accounted_) * busy_cores_;
  accounted_ = calendar_.now();
  busy_core_time_ += busy;
  work_done_ += speed() * busy;
}

void Cpu::crash() {
  account();
  busy_cores_ = 0;
  for (const auto& [ticket, job] : running_) {
    job->crashed = true;
    stop(ticket);
  }
  running_.clear();
  cache_.crash();
  jobs_.clear();
  idler_->set_priority(host_, 0, calendar_.now());
}

void Cpu::prepare(Ticket ticket, const Dispatch& dispatch) {
  Program program = Program::from(dispatch.program);
  const WorkloadConfig& workload = workloads_[program.workload];
  program.work = program.work / speedup_on(workload, config_.tags);
  jobs_[ticket] = std::make_shared<Job>(
      Job{.ticket = ticket,
          .program = program,
          .attempt = dispatch.attempt,
          .threads = dispatch.needs.cpus,
          .time_left = workload.terms.time_limit,
          .memory_request = request_in(dispatch, config_.memory.value_or(Bytes{}))});
  if (!dispatch.cacheable.empty()) {
    cache_.prepare(ticket, dispatch.cacheable.front());
  }
}

void Cpu::settle_input(Ticket ticket, bool has_input) {
  for (const Ticket waiter : cache_.settle(ticket, has_input)) {
    calendar_.at(calendar_.now(), [this, waiter] {
      if (jobs_.contains(waiter)) {
        resource_->on_spool_change(waiter);
      }
    });
  }
}

bool Cpu::store_input(Ticket ticket) {
  settle_input(ticket, true);
  return true;
}

void Cpu::discard(Ticket ticket) {
  settle_input(ticket, false);
  jobs_.erase(ticket);
}

/// A task that does not say what it really takes has all that it requests.
void Cpu::guard_memory() {
  std::vector<MemoryUse> uses;
  for (const auto& [ticket, job] : running_) {
    if (!job->stopped) {
      uses.push_back({ticket, job->memory_request,
                      job->program.memory > Bytes{} ? job->program.memory : job->memory_request});
    }
  }
  if (const MemoryUse* const furthest = furthest_over(uses);
      furthest != nullptr && used_in_all(uses) > *config_.memory) {
    jobs_.at(furthest->ticket)->outgrown = ending_for_shortage(*furthest, config_.name);
    stop(furthest->ticket);
    guard_memory();
  }
}

void Cpu::start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> /*gpus*/) {
  calendar_.touch_engine();
  const std::shared_ptr<Job>& job = jobs_.at(ticket);
  job->lane = lane;
  job->started = calendar_.now();
  running_[ticket] = job.get();
  events_.on_start(job->attempt.broker, ticket);
  job->work_left = job->program.work;
  watch_time_limit(job);
  call_worker(job);
  has_true_memory_ = has_true_memory_ || job->program.memory > Bytes{};
  if (has_true_memory_ && config_.memory) {
    guard_memory();
  }
}

void Cpu::call_worker(const std::shared_ptr<Job>& job) {
  if (!std::exchange(job->has_worker, true)) {
    workers_.run([this, job] { execute(job); });
  }
}

void Cpu::watch_time_limit(const std::shared_ptr<Job>& job) {
  job->limit = calendar_.now() + job->time_left;
  if (job->limit == never) {
    return;
  }
  calendar_.at(job->limit, [this, watched = std::weak_ptr{job}] {
    const std::shared_ptr<Job> late = watched.lock();
    if (late && late->exec && !late->stopped && late->limit <= calendar_.now()) {
      late->timed_out = true;
      stop(late->ticket);
    }
  });
}

/// SimGrid's own suspension loses track of the work that is left, so the execution is made anew.
void Cpu::set_suspended(Ticket ticket, bool suspended) {
  calendar_.touch_engine();
  const std::shared_ptr<Job>& job = jobs_.at(ticket);
  job->suspended = suspended;
  if (!suspended) {
    watch_time_limit(job);
    call_worker(job);
    return;
  }
  job->time_left = std::exchange(job->limit, never) - calendar_.now();
  if (job->exec && !job->stopped) {
    job->work_left = job->work_left * job->exec->get_remaining_ratio();
    std::exchange(job->exec, nullptr)->cancel();
  }
}

/// Runs in a worker, which blocks until SimGrid has finished the execution.
void Cpu::execute(const std::shared_ptr<Job>& job) {
  while (!job->stopped && job->work_left > Work{}) {
    if (job->suspended) {
      job->has_worker = false;
      return;
    }
    const s4u::ExecPtr exec = job->exec =
        s4u::Exec::init()->set_flops_amount(job->work_left.value())->set_host(&host_);
    exec->set_thread_count(static_cast<int>(job->threads))->start();
    job->priority = job->threads;
    update_priority(*job);
    try {
      exec->wait();
      job->work_left = {};
    } catch (const simgrid::Exception&) {
      GRIDQ_CHECK(job->stopped || !job->exec);
    }
    job->exec = nullptr;
  }
  calendar_.at(calendar_.now(), [this, job] { report_exit(*job); });
}

void Cpu::report_exit(Job& job) {
  if (job.crashed) {
    return;
  }
  running_.erase(job.ticket);
  const bool fails = Random{job.program.luck + job.attempt.attempt}.chance(failure_rate_);
  Ending ending{Ending::Kind::exited, fails ? 1 : 0};
  Usage usage{.wall = calendar_.now() - job.started,
              .cpu = job.program.work * job.threads / speed()};
  if (job.stopped) {
    ending = {job.timed_out ? Ending::Kind::timed_out : Ending::Kind::signalled, SIGKILL};
    usage.cpu = (job.program.work - job.work_left) * job.threads / speed();
    if (workloads_[job.program.workload].terms.has_checkpoints && job.program.work > Work{}) {
      events_.on_checkpoint(job.attempt.broker, job.ticket, job.work_left / job.program.work);
    }
  }
  usage.peak_memory = std::min(job.program.memory, config_.memory.value_or(job.program.memory));
  ending = job.outgrown.value_or(ending);
  resource_->on_exit(job.ticket, ending, usage, job.program.output);
}

void Cpu::stop(Ticket ticket) {
  calendar_.touch_engine();
  const std::shared_ptr<Job>& job = jobs_.at(ticket);
  if (!std::exchange(job->stopped, true) && job->exec) {
    job->work_left = job->work_left * job->exec->get_remaining_ratio();
    job->exec->cancel();
  }
  call_worker(job);
}

void Cpu::move(Ticket ticket, std::size_t lane) {
  jobs_.at(ticket)->lane = lane;
  moved_ = true;
}

void Cpu::update_priority(Job& job) const {
  const double wanted = priorities_[job.lane] * job.threads;
  if (job.exec && !job.stopped && std::exchange(job.priority, wanted) != wanted) {
    job.exec->update_priority(wanted);
  }
}

void Cpu::apportion(std::span<const Allotment> lanes) {
  account();
  const auto per_thread = [](const Allotment& lane) {
    return lane.threads > 0 ? lane.cores / lane.threads : 0;
  };
  double best = lowest_priority;
  double threads = 0;
  busy_cores_ = 0;
  for (const Allotment& lane : lanes) {
    best = std::max(best, per_thread(lane));
    threads += lane.threads;
    busy_cores_ += lane.cores;
  }
  // Relative to the best-served lane, so that nothing changes while only one lane is busy.
  bool changed = std::exchange(moved_, false);
  priorities_.resize(lanes.size());
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const double priority = std::max(per_thread(lanes[i]) / best, lowest_priority);
    changed |= lanes[i].threads > 0 && std::exchange(priorities_[i], priority) != priority;
  }
  const double idle = host_.get_core_count() - busy_cores_;
  const bool held_back = idle > 1e-9 && threads > busy_cores_ + 1e-9;
  const double idler_priority = held_back ? idle / best : 0;
  if (changed || idler_priority != idler_->priority) {
    calendar_.touch_engine();
    idler_->set_priority(host_, idler_priority, calendar_.now());
    for (const auto& [ticket, job] : running_) {
      update_priority(*job);
    }
  }
}

}  // namespace gridq::sim
