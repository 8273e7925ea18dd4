#include "live/executors/process/process_executor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "agents/told_to_end.hpp"
#include "live/executors/endings.hpp"
#include "live/executors/process/process_job.hpp"
#include "live/system/log.hpp"
#include "live/system/processes.hpp"
#include "live/system/spawn.hpp"
#include "messages/job.hpp"

namespace gridq::live {

ProcessExecutor::ProcessExecutor(const ExecutorContext& context)
    : LiveExecutor(context.loop),
      agent_(context.agent),
      work_folder_(context.folder / "work"),
      containers_(context.containers),
      cores_(agent_.cores.value_or(hardware_.cores(Hardware::allowed_cpus()))),
      memory_(agent_.memory.value_or(hardware_.memory())),
      sharer_(loop(), {.cores = cores_,
                       .processors = Hardware::allowed_cpus().size(),
                       .quota = [this] { return hardware_.cpu_quota(); },
                       .allocation = agent_.allocation,
                       .cgroups = Cgroups::create(hardware_, context.settings.classes.size() + 2)}),
      marker_(fmt::format("GRIDQ_ATTEMPT={:016x}-",
                          static_cast<std::uint64_t>(agent_id(work_folder_.native())))),
      gpus_(agent_.gpus, agent_.detects_gpus, context.folder.parent_path().parent_path() / "gpus"),
      descriptors_(loop(), {.on_room = [this] { resource().on_room(); },
                            .on_change = [this] { note_trouble(); }}),
      temporary_folders_(work_folder_, temporary_folders_of(context.handed)),
      trees_(loop()),
      // The kernel would act before all of the machine's or the cgroup's memory is seen in use.
      guard_(loop(), trees_, agent_.memory.value_or(Bytes{memory_.value() / 20 * 19}),
             {.on_shortage =
                  [this](const MemoryUse& use) {
                    kill_for_memory(use, ending_for_shortage(use, agent_.name));
                  },
              .on_limit =
                  [this](const MemoryUse& use) {
                    kill_for_memory(use, past_memory_limit(jobs_.at(use.ticket)->command));
                  }}) {
  handed_ = context.handed;
  remove_leftovers();
  make_private_folder(work_folder_);
  open_cache(context.folder / "cache", agent_.cache);
  if (containers_ != nullptr) {
    log::info("running containers with {}", containers_->runtime().name());
  }
  log::info("offering {} cores, shared by {}", cores_, sharer_.method());
}

Capacity ProcessExecutor::capacity() const {
  std::vector<std::string> tags = agent_.tags;
  std::erase(tags, container_tag);
  if (containers_ != nullptr) {
    tags.emplace_back(container_tag);
  }
  return {.cores = cores_,
          .memory = memory_,
          .gpus = gpus_.count(),
          .tags = std::move(tags),
          .machine = machine_,
          .shared = agent_.shared,
          .enforcement = std::string{sharer_.method()},
          .processors = static_cast<std::uint32_t>(Hardware::allowed_cpus().size()),
          .cache = agent_.cache};
}

std::vector<std::string> ProcessExecutor::troubles() const {
  return {descriptors_.shortage(), gpus_.shortage()};
}

ProcessExecutor::~ProcessExecutor() {
  if (!shut_down_) {
    shut_down();
  }
  jobs_.clear();
  disk().wait();
  remove_tree(work_folder_);
}

bool ProcessExecutor::hand_in_checkpoints() {
  constexpr Duration longest_grace_at_stop{4};
  is_settling_ = true;
  bool are_all_in = true;
  for (const auto& [ticket, job] : jobs_) {
    if (job->command.checkpoints.empty() || (job->leader == 0 && !job->result)) {
      continue;
    }
    are_all_in = false;
    if (job->leader != 0 && !job->is_ending) {
      trees_.set_grace(job->leader, std::min(job->command.grace, longest_grace_at_stop));
      stop(ticket);
    }
  }
  return are_all_in;
}

bool ProcessExecutor::shut_down() {
  shut_down_ = true;
  trees_.abandon_all();
  for (const auto& [ticket, job] : jobs_) {
    guard_.forget(job->leader);
    sharer_.remove(std::exchange(job->leader, 0));
    job->timers.cancel_all();
  }
  end_descendants(Duration{2});
  if (containers_ != nullptr) {
    containers_->remove_left();
  }
  return true;
}

void ProcessExecutor::prepare(Ticket ticket, const Dispatch& dispatch) {
  const fs::path folder = work_folder_ / fmt::format("{:016x}", static_cast<std::uint64_t>(ticket));
  Job& job = *(jobs_[ticket] = std::make_unique<Job>(*this, loop(), dispatch, folder));
  job.memory_request = request_in(dispatch, memory_);
  if (!job.command.image.empty() && containers_ == nullptr) {
    job.problem = "an image needs Podman or Docker, and this resource has neither";
  } else if (job.command.image.empty() && !agent_.container.image.empty()) {
    job.command.image = agent_.container.image;
    if (!job.command.inherit_environment) {
      // It has the submitter's whole environment, whose PATH is not the image's.
      std::erase_if(job.command.environment,
                    [](const std::string& variable) { return variable.starts_with("PATH="); });
    }
  }
}

Staging& ProcessExecutor::staging_of(Ticket ticket) const { return *jobs_.at(ticket); }

/// A writer that waits for room in the log is not idle.
void ProcessExecutor::update_pause(Job& job) {
  if (job.leader != 0) {
    trees_.set_paused(job.leader, job.suspended || job.output.log().is_full());
  }
}

void ProcessExecutor::on_log_room(Ticket ticket) {
  if (const auto job = jobs_.find(ticket); job != jobs_.end() && job->second->pipes) {
    job->second->pipes->set_held(job->second->output.log().is_full());
    update_pause(*job->second);
  }
}

void ProcessExecutor::start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) {
  Job& job = *jobs_.at(ticket);
  if (shut_down_) {
    return;
  }
  descriptors_.on_start();
  job.lane = lane;
  job.place_cached(
      [this, &job, own = std::vector(gpus.begin(), gpus.end())] { start_placed(job, own); });
}

void ProcessExecutor::start_placed(Job& job, std::span<const std::uint32_t> gpus) {
  const Ticket ticket = job.ticket;
  if (shut_down_) {
    return;
  }
  try {
    if (job.is_ending) {
      throw std::runtime_error("it was ended before it started");
    }
    launch(job, job.lane, gpus);
    set_suspended(ticket, job.starts_suspended);
  } catch (const std::runtime_error& error) {
    const Ending ending = failed_launch(agent_.name, error, job.command);
    close_pipes_and_folder(job);
    if (!job.container.empty()) {
      containers_->forget(job.container);
    }
    loop().soon([this, ticket, ending] { resource().on_exit(ticket, ending, {}, {}); });
  }
}

void ProcessExecutor::launch(Job& job, std::size_t lane, std::span<const std::uint32_t> gpus) {
  job.open();
  job.temporary_folder = temporary_folders_.take();
  job.pipes.emplace([&job](auto kind, auto bytes) { job.output.log().add(kind, bytes); },
                    job.command.log_limit);
  confine(job);
  job.leader =
      job.command.image.empty() ? start_process(job, lane, gpus) : start_container(job, gpus);
  job.lane = lane;
  job.gpus.assign(gpus.begin(), gpus.end());
  follow(job);
}

/// Also for one that an earlier agent started.
void ProcessExecutor::follow(Job& job) {
  job.started = loop().now() - job.ran;
  job.pipes->start(loop(), [this, &job] {
    on_log_room(job.ticket);
    resource().on_output(job.ticket, job.output.size());
  });
  if (job.container.empty()) {
    sharer_.add(job.leader, job.lane, job.cpus);
  }
  // What a runtime's client leaves behind is the runtime's own, and ends with the container.
  trees_.follow(job.leader, job.container.empty() ? marker_of(job) : "",
                [this, &job](const auto& exit) { on_gone(job, exit); });
  trees_.set_grace(job.leader, job.command.grace);
  if (job.container.empty()) {
    guard_.watch(job.leader, {job.ticket, job.memory_request, job.command.memory_limit,
                              job.needs.is_replica(), job.memory_cgroup.get()});
  }
  watch_time_limit(job);
}

void ProcessExecutor::watch_time_limit(Job& job) {
  job.resumed = loop().now();
  if (job.command.time_limit < forever) {
    job.timers.after(job.command.time_limit - job.ran, [this, &job] {
      if (!job.imposed && !trees_.leader_has_exited(job.leader)) {
        job.imposed = past_time_limit(job.command);
      }
      stop(job.ticket);
    });
  }
  if (job.command.time_limit < forever && !job.command.warning_signal.empty() && !job.was_warned) {
    job.timers.after(
        std::max(job.command.time_limit - job.ran - job.command.warning_lead, Duration{}),
        [this, &job] {
          job.was_warned = true;
          signal(job.ticket, job.command.warning_signal);
        });
  }
}

void ProcessExecutor::signal(Ticket ticket, const std::string& name) {
  if (Job& job = *jobs_.at(ticket); job.leader != 0 && !job.is_ending) {
    // A container's runtime passes it on to the first process.
    const bool is_relayed = job.command.relays_signals || !job.container.empty();
    send_signal(name, is_relayed ? std::vector{job.leader} : members_of(job));
  }
}

void ProcessExecutor::set_time_limit(Ticket ticket, Duration limit) {
  Job& job = *jobs_.at(ticket);
  if (job.imposed || std::exchange(job.command.time_limit, limit) == limit || job.leader == 0 ||
      job.suspended || job.is_ending) {
    return;
  }
  job.timers.cancel_all();
  job.ran += loop().now() - job.resumed;
  watch_time_limit(job);
}

std::vector<pid_t> ProcessExecutor::members_of(Job& job) const {
  return job.container.empty()
             ? trees_.members(job.leader)
             : job.contained.find(containers_->id_of(job.container), marker_of(job));
}

void ProcessExecutor::stop(Ticket ticket) {
  Job& job = *jobs_.at(ticket);
  set_suspended(ticket, false);
  job.is_ending = true;
  if (job.leader != 0) {
    // A job that saves its state and exits with 0 has not done its work.
    if (!job.imposed && !trees_.leader_has_exited(job.leader)) {
      job.imposed = told_to_end();
    }
    sharer_.remove(job.leader);
    trees_.end(job.leader);
  }
}

void ProcessExecutor::move(Ticket ticket, std::size_t lane) {
  Job& job = *jobs_.at(ticket);
  job.lane = lane;
  if (!job.memory_cgroup || !job.memory_cgroup->excludes_lanes()) {
    sharer_.move(job.leader, lane);
  }
}

std::optional<Reading> ProcessExecutor::measure(Ticket ticket) {
  Job& job = *jobs_.at(ticket);
  if (job.leader == 0) {
    return std::nullopt;
  }
  Meter& meter = job.meter ? *job.meter : job.meter.emplace(job.started);
  return meter.read(members_of(job), sharer_.held_back(job.leader), loop().now());
}

Bytes ProcessExecutor::resident(Ticket ticket) const {
  return trees_.resident(jobs_.at(ticket)->leader);
}

void ProcessExecutor::set_suspended(Ticket ticket, bool suspended) {
  Job& job = *jobs_.at(ticket);
  job.starts_suspended = suspended;
  if (job.leader == 0 || job.is_ending || std::exchange(job.suspended, suspended) == suspended) {
    return;
  }
  update_pause(job);
  if (suspended) {
    job.timers.cancel_all();
    job.ran += loop().now() - job.resumed;
  } else {
    watch_time_limit(job);
  }
  if (job.container.empty()) {
    // The sharer would continue it at its next turn.
    suspended ? sharer_.remove(job.leader) : sharer_.add(job.leader, job.lane, job.cpus);
  }
  const int signal = suspended ? SIGSTOP : SIGCONT;
  ::kill(-job.leader, signal);
  for (const pid_t process : members_of(job)) {
    ::kill(process, signal);
  }
}

void ProcessExecutor::on_gone(Job& job, const ProcessTrees::Exit& exit) {
  guard_.forget(job.leader);
  sharer_.remove(std::exchange(job.leader, 0));
  job.timers.cancel_all();
  judge_memory(job, exit);
  const auto report = [this, &job, exit](const Usage& usage) {
    Ending ending = collect(job, exit);
    close_pipes_and_folder(job);
    report_exit(job, {job.ticket, std::move(ending), usage});
  };
  const Duration wall = loop().now() - job.started;
  if (job.container.empty()) {
    report({wall, exit.cpu, std::max(exit.peak_memory, job.memory_reached), exit.mean_memory});
    return;
  }
  job.never_made = containers_->id_of(job.container).empty();
  // The kernel's account is of the runtime's client, and says nothing of the job.
  containers_->remove(job.container, trees_, job.timers, [report, wall] { report({wall}); });
}

void ProcessExecutor::report_exit(Job& job, const Result& result) {
  job.result = result;
  job.add_outputs(result.ending, [this, &job](Ending last) {
    resource().on_exit(job.ticket, std::move(last), Usage{job.result->usage}, job.output.size());
  });
}

/// Completes the job's log.
Ending ProcessExecutor::collect(Job& job, const ProcessTrees::Exit& exit) const {
  Ending ending =
      job.imposed ? *job.imposed : ending_of(exit, job.command, job.working_folder(), *job.pipes);
  if (const std::string problem = job.pipes->finish(); !problem.empty()) {
    return {Ending::Kind::files_failed, 0, fmt::format("on {}: {}", agent_.name, problem)};
  }
  if (job.never_made && exit.status != 0 && !job.imposed) {
    return {Ending::Kind::launch_failed, 0,
            fmt::format("on {} ({}): {} cannot start {}: {}", agent_.name, host_name(),
                        containers_->runtime().name(), job.command.image, job.pipes->last_words())};
  }
  return ending;
}

void ProcessExecutor::discard(Ticket ticket) {
  const std::unique_ptr<Job> job = std::move(jobs_.extract(ticket).mapped());
  if (job->has_files()) {
    job->remove(job->private_folder);
  }
}

void ProcessExecutor::close_pipes_and_folder(Job& job) {
  job.pipes.reset();
  job.memory_cgroup.reset();
  const TemporaryFolders::Folder folder = std::exchange(job.temporary_folder, {});
  if (!folder.path.empty() && !temporary_folders_.take_back(folder)) {
    DiskQueue{disk()}.run([path = folder.path] { remove_tree(path); });
  }
  descriptors_.on_exit();
}

}  // namespace gridq::live
