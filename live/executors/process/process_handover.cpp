// How the process executor hands its tasks to the next agent, which runs in the same process and so
// has the same children and pipes.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "agents/rank.hpp"
#include "live/executors/process/process_job.hpp"
#include "live/system/log.hpp"
#include "live/system/processes.hpp"
#include "messages/codec.hpp"

namespace gridq::live {

bool ProcessExecutor::settle() {
  is_settling_ = true;
  // One with pipes and no process waits for its container's removal.
  return trees_.ending().empty() && std::ranges::none_of(jobs_, [](const auto& entry) {
           return (entry.second->pipes && entry.second->leader == 0) ||
                  entry.second->cache_work.busy();
         });
}

/// The broker sends anew those that have not started.
std::vector<HandedTask> ProcessExecutor::hand_over() {
  disk().wait();
  const Time now = loop().now();
  std::vector<HandedTask> tasks;
  for (const auto& [ticket, job] : jobs_) {
    if (job->leader == 0 && !job->result) {
      continue;
    }
    HandedTask& task = tasks.emplace_back();
    task.dispatch = job->order;
    task.dispatch.program = encode(job->command);
    task.dispatch.time_left -= now - job->received;
    task.dispatch.claim = aged(task.dispatch.claim, now - job->received);
    task.result = job->result;
    task.log = job->output.log().rest();
    if (job->result) {
      task.ran = job->result->usage.wall;
      continue;
    }
    task.ran = job->suspended ? job->ran : job->ran + (now - job->resumed);
    task.leader = job->leader;
    task.pipes = job->pipes->handed();
    task.gpus = job->gpus;
    task.temporary_folder = job->temporary_folder.path;
    task.container = job->container;
  }
  return tasks;
}

/// Of earlier agents, but for what was handed over.
void ProcessExecutor::remove_leftovers() const {
  if (handed_.empty()) {
    for (const pid_t leftover : processes_with_variable(marker_)) {
      if (leftover != ::getpid() && leftover != ::getppid()) {
        log::warn("killing process {}, which a job left when this resource last stopped", leftover);
        ::kill(leftover, SIGKILL);
      }
    }
    if (containers_ != nullptr) {
      containers_->remove_left();
    }
    remove_tree(work_folder_);
    return;
  }

  std::set<fs::path> kept = temporary_folders_of(handed_);
  for (const HandedTask& task : handed_) {
    if (!task.container.empty() && containers_ == nullptr) {
      throw InputError(fmt::format("{} runs containers; drain it before you take its runtime away",
                                   agent_.name));
    }
    kept.insert(work_folder_ / fmt::format("{:016x}", static_cast<std::uint64_t>(
                                                          ticket_of(task.dispatch.attempt))));
  }
  for (const fs::path& entry : std::vector<fs::path>{fs::directory_iterator{work_folder_}, {}}) {
    if (!kept.contains(fs::path{entry}.replace_extension())) {
      remove_tree(entry);
    }
  }
}

void ProcessExecutor::adopt_left() {
  if (handed_.empty()) {
    return;
  }
  log::info("taking over {} tasks", handed_.size());
  // Those that have ended go first, so that they take no cores from the others.
  std::ranges::stable_sort(handed_, {}, &HandedTask::leader);
  for (HandedTask& task : std::exchange(handed_, {})) {
    take_over(std::move(task));
  }
}

void ProcessExecutor::take_over(HandedTask task) {
  const Ticket ticket = ticket_of(task.dispatch.attempt);
  prepare(ticket, task.dispatch);
  Job& job = *jobs_.at(ticket);
  job.command = decode<Command>(task.dispatch.program).value();
  const TaskProgress progress{task.ran, task.gpus, task.log.forgotten};
  job.output.log().take_over(std::move(task.log));

  if (!task.result) {
    job.leader = task.leader;
    job.ran = task.ran;
    job.gpus = task.gpus;
    job.temporary_folder.path = task.temporary_folder;
    job.container = task.container;
    job.pipes.emplace([&job](auto kind, auto bytes) { job.output.log().add(kind, bytes); },
                      job.command.log_limit, task.pipes);
    descriptors_.on_start();
    job.was_warned = job.ran > job.command.time_limit - job.command.warning_lead;
    confine(job);
    follow(job);
    move(ticket, job.lane);
    job.suspended = true;  // It may have been, and the resource decides that anew.
    job.timers.cancel_all();
    set_suspended(ticket, false);
  }

  resource().adopt(task.dispatch, progress);
  resource().on_launch(ticket);
  resource().on_output(ticket, job.output.size());
  if (task.result) {
    report_exit(job, *task.result);
  }
}

}  // namespace gridq::live
