#include "live/executors/slurm/slurm_executor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "live/executors/endings.hpp"
#include "live/executors/slurm/verdict.hpp"
#include "live/system/log.hpp"

namespace gridq::live::slurm {
namespace {

/// A task's folder is read after this share of the task's age, so short tasks are seen to end soon
/// and long ones cost the file server little.
constexpr double look_share = 0.05;
constexpr Duration shortest_look{0.1};
/// Cancels that come within this time share one listing.
constexpr Duration prompt_listing{1};
/// NFS may show another machine's file a minute late.
constexpr Duration file_lag{70};

Duration between(fs::file_time_type from, fs::file_time_type to) {
  return Duration{std::max(std::chrono::duration<double>{to - from}.count(), 0.0)};
}

Duration age_of(fs::file_time_type time) { return between(time, fs::file_time_type::clock::now()); }

}  // namespace

struct SlurmExecutor::Task : Staging {
  Task(LiveExecutor& executor, Loop& loop, const Dispatch& dispatch, TaskFolder own)
      : Staging(executor, dispatch, own.work()),
        ticket(ticket_of(dispatch.attempt)),
        order(dispatch),
        received(loop.now()),
        folder(std::move(own)),
        timers(loop) {}

  Ticket ticket;
  Dispatch order;
  Time received;
  TaskFolder folder;
  Timers timers;
  fs::file_time_type ordered_at = fs::file_time_type::clock::now();
  /// Empty while it waits to be submitted.
  Slot slot;
  /// It has all its input, and the controller has been given it.
  bool handed_over = false;
  bool accepted = false;
  bool was_called_invalid = false;
  std::optional<Result> report;
  /// When it was first seen that its job is over, with no last report.
  Time missed_since = never;
  bool stopping = false;
  bool finished = false;

  bool has_last_report() const { return report && report->ending.kind != Ending::Kind::none; }
  /// Whether no job has claimed it, and now none can.
  bool take_back() {
    if (!slot.empty() && folder.withdraw(slot)) {
      slot.clear();
    }
    return slot.empty();
  }
};

SlurmExecutor::SlurmExecutor(const ExecutorContext& context)
    : LiveExecutor(context.loop),
      setup_(set_up(context.agent, context.folder)),
      controller_(context.loop, setup_,
                  {.on_slot = [this](Ticket ticket,
                                     const Slot& slot) { on_slot(*tasks_.at(ticket), slot); },
                   .on_accepted =
                       [this](Ticket ticket) {
                         if (Task* const task = submitted(ticket)) {
                           task->accepted = true;
                         }
                       },
                   .on_refused =
                       [this](Ticket ticket, const std::string& problem) {
                         if (Task* const task = submitted(ticket);
                             task != nullptr && task->take_back()) {
                           fail_launch(*task, problem);
                         }
                       },
                   .on_listing = [this](const Listing& listing) { on_listing(listing); },
                   .on_held_back = [this](const std::string& problem) { on_held_back(problem); }}) {
  log::info("offering {} cores of Slurm, with jobs named {}*", setup_.capacity.cores,
            setup_.job_prefix);
}

SlurmExecutor::~SlurmExecutor() = default;

void SlurmExecutor::adopt_left() {
  for (const fs::directory_entry& entry : fs::directory_iterator{setup_.tasks}) {
    const TaskFolder folder{entry.path()};
    if (std::optional<Dispatch> order = folder.order()) {
      adopt(folder, std::move(*order));
    } else {
      remove_tree(folder.path());
    }
  }
  if (!tasks_.empty()) {
    log::info("found {} tasks of an earlier agent", tasks_.size());
  }
  controller_.list_within({});
}

void SlurmExecutor::adopt(const TaskFolder& folder, Dispatch order) {
  order.time_left -= age_of(folder.ordered_at());
  Task& task = add(order);
  task.ordered_at = folder.ordered_at();
  task.slot = folder.slot();
  resource().adopt(order);
  task.slot.empty() ? submit(task) : watch(task);
}

SlurmExecutor::Task& SlurmExecutor::add(const Dispatch& dispatch) {
  auto task = std::make_unique<Task>(
      *this, loop(), dispatch, TaskFolder{setup_.tasks / folder_name(ticket_of(dispatch.attempt))});
  return *(tasks_[ticket_of(dispatch.attempt)] = std::move(task));
}

SlurmExecutor::Task* SlurmExecutor::submitted(Ticket ticket) {
  const auto found = tasks_.find(ticket);
  const bool is_out =
      found != tasks_.end() && !found->second->slot.empty() && !found->second->finished;
  return is_out ? found->second.get() : nullptr;
}

void SlurmExecutor::prepare(Ticket /*ticket*/, const Dispatch& dispatch) {
  Task& task = add(dispatch);
  if (!task.command.image.empty()) {
    task.problem = "a Slurm resource runs no containers";
  }
}

Staging& SlurmExecutor::staging_of(Ticket ticket) const { return *tasks_.at(ticket); }

void SlurmExecutor::start(Ticket ticket, std::size_t /*lane*/,
                          std::span<const std::uint32_t> /*gpus*/) {
  Task& task = *tasks_.at(ticket);
  try {
    task.open();
    fs::create_directory(task.folder.path());
    task.order.time_left -= loop().now() - task.received;
    task.folder.save_order(task.order);
    task.ordered_at = task.folder.ordered_at();
    submit(task);
  } catch (const std::runtime_error& error) {
    fail_launch(task, error.what());
  }
}

void SlurmExecutor::submit(Task& task) {
  task.timers.cancel_all();
  task.handed_over = true;
  task.accepted = false;
  // Slurm holds a job to the memory that it asks for, and must not cut a long grace short.
  Needs needs = task.order.needs;
  needs.memory = std::max(needs.memory, task.command.memory_limit);
  const Duration grace = task.command.grace > Command{}.grace ? task.command.grace : Duration{};
  controller_.submit(task.ticket,
                     options_for(setup_.config, needs, task.command.time_limit + grace));
}

void SlurmExecutor::on_slot(Task& task, const Slot& slot) {
  try {
    task.folder.offer(slot);
    task.slot = slot;
    watch(task);
  } catch (const std::runtime_error& error) {
    fail_launch(task, error.what());
  }
}

bool SlurmExecutor::withdraw(Ticket ticket) {
  Task& task = *tasks_.at(ticket);
  controller_.list_within(prompt_listing);  // To cancel the job that was to run it.
  return !task.finished && task.take_back();
}

void SlurmExecutor::stop(Ticket ticket) {
  Task& task = *tasks_.at(ticket);
  task.stopping = true;
  task.folder.revoke();
  if (task.finished) {
    return;
  }
  if (task.slot.empty()) {
    controller_.recall(ticket);
  } else {
    controller_.list_within(prompt_listing);
  }
  if (task.take_back() || task.has_last_report()) {
    finish(task, {});
  }
}

void SlurmExecutor::watch(Task& task) {
  read_report(task);
  if (!task.finished && !task.has_last_report()) {
    const Duration pause = std::min(age_of(task.ordered_at) * look_share, setup_.config.poll);
    task.timers.after(std::max(pause, shortest_look), [this, &task] { watch(task); });
  }
}

void SlurmExecutor::read_report(Task& task) {
  std::optional<Result> report = task.has_last_report() ? std::nullopt : task.folder.report();
  if (!report) {
    return;
  }
  if (!std::exchange(task.report, report)) {
    resource().on_launch(task.ticket);
  }
  if (report->output_size > task.output.size()) {
    task.output.log().follow(task.folder.log(), report->output_size);
    resource().on_output(task.ticket, task.output.size());
  }
  if (!task.has_last_report()) {
    return;
  }
  if (may_be_slurms_doing(report->ending) && !task.stopping) {
    controller_.list_within(prompt_listing);
  } else {
    ending_.insert(task.slot);
    finish(task, report->ending);
  }
}

void SlurmExecutor::on_listing(const Listing& listing) {
  for (const auto& [ticket, task] : tasks_) {
    if (submitted(ticket) != nullptr) {
      const auto job = listing.find(task->slot);
      judge(*task, job == listing.end() ? nullptr : &job->second);
    }
    if (submitted(ticket) != nullptr) {
      controller_.list_within(forever);
    }
  }
  cancel_strays(listing);
}

void SlurmExecutor::on_held_back(const std::string& problem) {
  for (const auto& [ticket, task] : tasks_) {
    if (task->handed_over && !task->finished && !task->accepted) {
      resource().on_pending(ticket, "waits for Slurm to take it: " + problem);
    }
  }
}

/// `job` is null if Slurm has forgotten it, or never had it.
void SlurmExecutor::judge(Task& task, const ListedJob* job) {
  if (job != nullptr && !job->has_ended()) {
    on_unended(task, *job);
    return;
  }
  if (task.take_back()) {
    on_unclaimed(task, job);
    return;
  }
  read_report(task);
  if (task.finished) {
    return;
  }
  task.missed_since = std::min(task.missed_since, loop().now());
  const bool may_have_reported = job == nullptr || job->state == "COMPLETED";
  if (const auto imposed = job != nullptr ? imposed_by_slurm(*job) : std::nullopt) {
    finish(task, *imposed);
  } else if (task.report && task.has_last_report()) {
    finish(task, task.report->ending);
  } else if (!may_have_reported || loop().now() - task.missed_since > file_lag) {
    const std::string error = task.folder.last_error();
    finish(task, {Ending::Kind::lost, 0,
                  "its Slurm job ended without a report" + (error.empty() ? "" : ": " + error)});
  }
}

void SlurmExecutor::on_unended(Task& task, const ListedJob& job) {
  if (job.can_never_start && task.take_back()) {
    const std::string_view problem =
        job.reason.starts_with("Partition")
            ? "it asks for other CPUs, nodes, memory or time than the partition allows"
            : "Slurm will never start it";
    fail_launch(task, fmt::format("{} ({})", problem, job.reason));
  } else if (job.is_called_invalid() && !task.was_called_invalid && task.take_back()) {
    // If it is true, sbatch now refuses the job, and says why.
    task.was_called_invalid = true;
    submit(task);
  } else if (job.state == "PENDING") {
    resource().on_pending(task.ticket,
                          fmt::format("its Slurm job {} is pending ({})", job.id, job.reason));
  } else {
    resource().on_pending(task.ticket, fmt::format("its Slurm job {} is starting", job.id));
  }
}

void SlurmExecutor::on_unclaimed(Task& task, const ListedJob* job) {
  const std::string error = task.folder.last_error();
  if (job == nullptr && !task.accepted) {
    submit(task);
  } else if (job != nullptr && job->state == "CANCELLED" && job->node.empty()) {
    finish(task, imposed_by_slurm(*job).value_or(Ending{}));  // Only people cancel a pending job.
  } else if (const auto problem = job != nullptr ? why_it_never_ran(*job) : std::nullopt) {
    fail_launch(task, *problem);
  } else if (!error.empty()) {
    fail_launch(task, fmt::format("the node cannot run gridq ({}); see slurm_program", error));
  } else if (job == nullptr) {
    fail_launch(task, "Slurm has forgotten the job, which never ran");
  } else {
    fail_launch(task, fmt::format("the Slurm job {} is {}, and never came to {}; do the nodes "
                                  "have that folder? See slurm_folder",
                                  job->id, job->state, setup_.tasks.string()));
  }
}

/// Whatever made a job unwanted, and whichever agent submitted it, this is how it is cancelled.
void SlurmExecutor::cancel_strays(const Listing& listing) {
  std::erase_if(ending_, [&](const Slot& slot) {
    const auto job = listing.find(slot);
    return job == listing.end() || job->second.has_ended();
  });
  std::set<Slot> wanted = ending_;
  for (const auto& [ticket, task] : tasks_) {
    if (!task->stopping && !task->finished) {
      wanted.insert(task->slot);
    }
  }
  Words strays;
  for (const auto& [slot, job] : listing) {
    if (!job.has_ended() && job.state != "COMPLETING" && !wanted.contains(slot)) {
      strays.push_back(job.id);
    }
  }
  if (!strays.empty()) {
    controller_.cancel(std::move(strays));
    controller_.list_within(forever);
  }
}

void SlurmExecutor::fail_launch(Task& task, const std::string& problem) {
  finish(task,
         {Ending::Kind::launch_failed, 0, fmt::format("on {}: {}", setup_.resource, problem)});
}

void SlurmExecutor::finish(Task& task, Ending ending) {
  task.finished = true;
  task.timers.cancel_all();
  // The files' times hold also for a task that ended while no agent ran.
  Usage usage = task.report ? task.report->usage : Usage{};
  if (task.has_last_report()) {
    usage.queued =
        std::max(between(task.ordered_at, task.folder.reported_at()) - usage.wall, Duration{});
  } else {
    usage.queued = age_of(task.ordered_at);
  }
  task.add_outputs(std::move(ending), [this, &task, usage](const Ending& last) {
    loop().soon([this, ticket = task.ticket, last, usage, size = task.output.size()] {
      resource().on_exit(ticket, last, usage, size);
    });
  });
}

void SlurmExecutor::discard(Ticket ticket) {
  const std::unique_ptr<Task> task = std::move(tasks_.extract(ticket).mapped());
  task->folder.revoke();  // First, so that what a crash leaves of the folder is not adopted.
  task->remove(task->folder.path());
}

}  // namespace gridq::live::slurm
