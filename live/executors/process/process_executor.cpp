#include "live/executors/process/process_executor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "base/strings.hpp"
#include "live/executors/endings.hpp"
#include "live/executors/job_output.hpp"
#include "live/executors/process/meter.hpp"
#include "live/system/log.hpp"
#include "live/system/processes.hpp"
#include "live/system/spawn.hpp"
#include "messages/job.hpp"

namespace gridq::live {
namespace {

/// The devices that the agent itself may use, as CUDA names them.
std::vector<std::string> gpu_names(std::uint32_t count) {
  std::vector<std::string> names;
  if (const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
      visible != nullptr && *visible != '\0') {
    for (const std::string_view name : split(visible, ',')) {
      names.emplace_back(name);
    }
  }
  while (names.size() < count) {
    names.push_back(std::to_string(names.size()));
  }
  return names;
}

}  // namespace

struct ProcessExecutor::Job : Staging {
  Job(LiveExecutor& executor, Loop& loop, const Dispatch& dispatch, const fs::path& folder)
      : Staging(executor, dispatch, folder, folder.string() + ".log"),
        ticket(ticket_of(dispatch.attempt)),
        cpus(dispatch.needs.cpus),
        memory(dispatch.needs.memory),
        timers(loop) {}

  Ticket ticket;
  std::uint32_t cpus = 1;
  Bytes memory;
  fs::path temporary_folder;
  std::optional<JobOutput> pipes;
  Timers timers;
  pid_t leader = 0;
  Time started;
  bool timed_out = false;
  std::optional<Meter> meter;
  std::size_t lane = 0;
  /// Of its time limit, as of when it last started or stopped running.
  Duration time_left;
  Time resumed;
  bool suspended = false;
  /// It has been told to stop, and must run in order to.
  bool is_ending = false;
  /// Its name, once the runtime has been asked for it.
  std::string container;
  bool never_made = false;
  ContainerProcesses contained;
};

ProcessExecutor::ProcessExecutor(const ExecutorContext& context)
    : LiveExecutor(context.loop),
      agent_(context.agent),
      work_folder_(context.folder / "work"),
      containers_(context.containers),
      cores_(agent_.cores.value_or(hardware_.cores(Hardware::allowed_cpus()))),
      sharer_(loop(),
              {cores_, cores_ < hardware_.cores(Hardware::allowed_cpus()), agent_.allocation,
               Cgroups::create(hardware_, context.settings.classes.size() + 2)}),
      marker_(fmt::format("GRIDQ_ATTEMPT={:016x}-",
                          static_cast<std::uint64_t>(agent_id(work_folder_.native())))),
      gpu_names_(gpu_names(agent_.gpus)),
      trees_(loop()) {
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
  make_private_folder(work_folder_);
  raise_descriptor_limit();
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
  return {cores_,
          agent_.memory.value_or(hardware_.memory()),
          agent_.gpus,
          std::move(tags),
          machine_id(),
          agent_.shared,
          std::string{sharer_.method()},
          static_cast<std::uint32_t>(Hardware::allowed_cpus().size())};
}

ProcessExecutor::~ProcessExecutor() {
  if (!shut_down_) {
    shut_down();
  }
  jobs_.clear();
  disk().wait();
  remove_tree(work_folder_);
}

bool ProcessExecutor::shut_down() {
  shut_down_ = true;
  trees_.abandon_all();
  for (const auto& [ticket, job] : jobs_) {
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

void ProcessExecutor::on_log_room(Ticket ticket) {
  if (const auto job = jobs_.find(ticket); job != jobs_.end() && job->second->pipes) {
    job->second->pipes->set_held(job->second->output.log().is_full());
  }
}

void ProcessExecutor::start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) {
  Job& job = *jobs_.at(ticket);
  if (shut_down_) {
    return;
  }
  try {
    launch(job, lane, gpus);
  } catch (const std::runtime_error& error) {
    const Ending ending = failed_launch(agent_.name, error);
    job.pipes.reset();
    return_temporary_folder(job);
    if (!job.container.empty()) {
      containers_->forget(job.container);
    }
    loop().soon([this, ticket, ending] { resource().on_exit(ticket, ending, {}, {}); });
  }
}

void ProcessExecutor::launch(Job& job, std::size_t lane, std::span<const std::uint32_t> gpus) {
  job.open();
  job.temporary_folder = take_temporary_folder();
  JobOutput& output = job.pipes.emplace(
      [&job](auto kind, auto bytes) { job.output.log().add(kind, bytes); }, job.command.log_limit);
  job.leader =
      job.command.image.empty() ? start_process(job, lane, gpus) : start_container(job, gpus);
  job.started = loop().now();
  job.lane = lane;
  job.time_left = job.command.time_limit;
  output.start(loop(), [this, &job] {
    on_log_room(job.ticket);
    resource().on_output(job.ticket, job.output.size());
  });
  if (job.container.empty()) {
    sharer_.add(job.leader, lane, job.cpus);
  }
  // What a runtime's client leaves behind is the runtime's own, and ends with the container.
  trees_.follow(job.leader, job.container.empty() ? marker_of(job) : "",
                [this, &job](const auto& exit) { on_gone(job, exit); });
  watch_time_limit(job);
}

void ProcessExecutor::watch_time_limit(Job& job) {
  job.resumed = loop().now();
  if (job.time_left < forever) {
    job.timers.after(job.time_left, [this, &job] {
      job.timed_out = true;
      stop(job.ticket);
    });
  }
}

std::string ProcessExecutor::marker_of(const Job& job) const {
  return marker_ + job.private_folder.filename().string();
}

std::vector<std::string> ProcessExecutor::variables_of(const Job& job) const {
  std::vector<std::string> variables{"TMPDIR=" + job.temporary_folder.string()};
  variables.insert(variables.end(), job.command.environment.begin(), job.command.environment.end());
  variables.push_back("PWD=" + job.working_folder().string());
  variables.push_back("GRIDQ_RESOURCE=" + agent_.name);
  variables.push_back(fmt::format("GRIDQ_CPUS={}", job.cpus));
  variables.push_back(marker_of(job));
  return variables;
}

std::vector<std::string> ProcessExecutor::names_of(std::span<const std::uint32_t> gpus) const {
  std::vector<std::string> names;
  for (const std::uint32_t gpu : gpus) {
    names.push_back(gpu_names_[gpu]);
  }
  return names;
}

pid_t ProcessExecutor::start_process(const Job& job, std::size_t lane,
                                     std::span<const std::uint32_t> gpus) const {
  std::vector<std::string> variables = variables_of(job);
  if (job.command.inherit_environment) {
    variables.insert(variables.begin(), own_environment().begin(), own_environment().end());
  }
  if (agent_.gpus > 0) {
    variables.push_back(fmt::format("CUDA_VISIBLE_DEVICES={}", fmt::join(names_of(gpus), ",")));
  }
  return spawn({.arguments = job.command.arguments,
                .environment = variables,
                .folder = job.working_folder(),
                .out = job.pipes->out(),
                .err = job.pipes->err(),
                .cgroup = sharer_.entrance(lane)});
}

pid_t ProcessExecutor::start_container(Job& job, std::span<const std::uint32_t> gpus) const {
  job.container = Containers::prefix_of(::getpid()) + job.private_folder.filename().string();
  const std::vector<std::string> arguments = containers_->enter(
      {.name = job.container,
       .image = job.command.image,
       .arguments = job.command.arguments,
       .environment = variables_of(job),
       .folders = {job.working_folder(), job.temporary_folder},
       // Docker refuses more than the machine has, which `cores` may promise.
       .cpus = std::min(job.cpus, static_cast<std::uint32_t>(::sysconf(_SC_NPROCESSORS_ONLN))),
       .memory = job.memory,
       .gpus = names_of(gpus)});
  std::vector<std::string> variables = own_environment();
  variables.push_back(marker_ + "runtime");
  return spawn({.arguments = arguments,
                .environment = variables,
                .folder = "/",
                .out = job.pipes->out(),
                .err = job.pipes->err()});
}

std::vector<pid_t> ProcessExecutor::members_of(Job& job) const {
  return job.container.empty()
             ? trees_.members(job.leader)
             : job.contained.find(containers_->id_of(job.container), marker_of(job));
}

void ProcessExecutor::stop(Ticket ticket) {
  if (const pid_t leader = jobs_.at(ticket)->leader; leader != 0) {
    set_suspended(ticket, false);
    jobs_.at(ticket)->is_ending = true;
    sharer_.remove(leader);
    trees_.end(leader);
  }
}

void ProcessExecutor::move(Ticket ticket, std::size_t lane) {
  Job& job = *jobs_.at(ticket);
  job.lane = lane;
  sharer_.move(job.leader, lane);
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
  if (job.leader == 0 || job.is_ending || std::exchange(job.suspended, suspended) == suspended) {
    return;
  }
  if (suspended) {
    job.timers.cancel_all();
    job.time_left -= loop().now() - job.resumed;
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
  sharer_.remove(std::exchange(job.leader, 0));
  job.timers.cancel_all();
  const auto report = [this, &job, status = exit.status](const Usage& usage) {
    Ending ending = collect(job, status);
    job.pipes.reset();
    return_temporary_folder(job);
    job.add_outputs(std::move(ending), [this, &job, usage](Ending last) {
      resource().on_exit(job.ticket, std::move(last), usage, job.output.size());
    });
  };
  const Duration wall = loop().now() - job.started;
  if (job.container.empty()) {
    report({wall, exit.cpu, exit.peak_memory, exit.mean_memory});
    return;
  }
  job.never_made = containers_->id_of(job.container).empty();
  // The kernel's account is of the runtime's client, and says nothing of the job.
  containers_->remove(job.container, trees_, job.timers, [report, wall] { report({wall}); });
}

/// Completes the job's log.
Ending ProcessExecutor::collect(Job& job, int status) const {
  if (const std::string problem = job.pipes->finish(); !problem.empty()) {
    return {Ending::Kind::files_failed, 0, fmt::format("on {}: {}", agent_.name, problem)};
  }
  if (job.timed_out) {
    return past_time_limit(job.command);
  }
  if (job.never_made && status != 0) {
    return {Ending::Kind::launch_failed, 0,
            fmt::format("on {} ({}): {} cannot start {}: {}", agent_.name, host_name(),
                        containers_->runtime().name(), job.command.image, job.pipes->last_words())};
  }
  return ending_of(status);
}

void ProcessExecutor::discard(Ticket ticket) {
  const std::unique_ptr<Job> job = std::move(jobs_.extract(ticket).mapped());
  if (job->has_private_folder()) {
    job->remove(job->private_folder);
  }
}

fs::path ProcessExecutor::take_temporary_folder() {
  if (spare_folders_.empty()) {
    fs::path folder = work_folder_ / fmt::format("tmp{}", ++temporary_folders_);
    fs::create_directories(folder);
    return folder;
  }
  fs::path folder = std::move(spare_folders_.back());
  spare_folders_.pop_back();
  return folder;
}

void ProcessExecutor::return_temporary_folder(Job& job) {
  fs::path folder = std::exchange(job.temporary_folder, {});
  if (std::error_code gone; fs::is_empty(folder, gone) && !gone) {
    spare_folders_.push_back(std::move(folder));
  } else if (!folder.empty()) {
    DiskQueue{disk()}.run([folder] { remove_tree(folder); });
  }
}

}  // namespace gridq::live
