#include "live/executors/slurm/runner.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "live/executors/endings.hpp"
#include "live/executors/job_output.hpp"
#include "live/executors/process/process_trees.hpp"
#include "live/executors/task_program.hpp"
#include "live/executors/temporary_folders.hpp"
#include "live/files/disk_errors.hpp"
#include "live/system/machine.hpp"
#include "live/system/spawn.hpp"
#include "messages/codec.hpp"

namespace gridq::live::slurm {
namespace {

constexpr Duration between_reports{1};

bool is_set_by_slurm(const std::string& variable) {
  return variable.starts_with("SLURM") || variable.starts_with("CUDA_VISIBLE_DEVICES=") ||
         variable.starts_with("ROCR_VISIBLE_DEVICES=");
}

class Runner {
 public:
  Runner(std::string resource, TaskFolder folder, const Dispatch& order)
      : resource_(std::move(resource)),
        folder_(std::move(folder)),
        command_(decode<Command>(order.program).value_or(Command{})),
        cpus_(order.needs.cpus),
        report_{.ticket = ticket_of(order.attempt)} {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() { remove_tree(temporary_folder_); }

  void run() {
    const Loop::Watch on_term = loop_.on_signal(SIGTERM, [this] {
      end_as({Ending::Kind::lost, 0, fmt::format("its Slurm job on {} was ended", host_name())});
    });
    try {
      launch();
      loop_.run_until([this] { return has_ended(); });
    } catch (const std::runtime_error& error) {
      report_.ending = failed_launch(resource_, error, command_);
    }
    wait_for_disk([this] { publish(); });
  }

 private:
  /// A full disk holds the command up at its next write, and does not fail it.
  void wait_for_disk(const std::function<void()>& write) const {
    while (true) {
      try {
        write();
        return;
      } catch (const std::system_error&) {
        if (DiskFailure::of(std::current_exception()).remedy != DiskFailure::Remedy::wait ||
            folder_.is_revoked()) {
          throw;
        }
      }
      std::this_thread::sleep_for(std::chrono::duration<double>{between_reports.value()});
    }
  }

  bool has_ended() const { return report_.ending.kind != Ending::Kind::none; }

  fs::path place() const {
    return command_.folder.empty() ? folder_.work() : fs::path{command_.folder};
  }

  void launch() {
    const std::string token = random_token();
    std::error_code absent;
    temporary_folder_ = make_temporary_folder(fs::temp_directory_path(absent), "gridq-");
    log_ = File{folder_.log(), O_WRONLY | O_CREAT | O_TRUNC};
    // It ends in the ticket, by which a client in the job tells the broker who waits.
    const std::string marker =
        fmt::format("GRIDQ_ATTEMPT={}-{}", token, folder_.path().filename().string());
    const std::vector<std::string> variables = environment(place(), marker);
    // Slurm chooses the CPUs, also on the submitter's own machine.
    command_.shell.cpus.clear();
    const File input = take_stdin(command_, folder_.work());
    leader_ = spawn({.arguments = arguments_to_run(command_, folder_.work()),
                     .environment = variables,
                     .folder = place(),
                     .out = output_.out(),
                     .err = output_.err(),
                     .in = input.descriptor(),
                     .is_job = true,
                     .shell = fit_to_machine(command_.shell, machine_id())});
    output_.start(loop_, [] {});
    trees_.follow(leader_, marker, [this](const auto& exit) { on_gone(exit); });
    trees_.set_grace(leader_, command_.grace);
    started_ = loop_.now();
    if (command_.time_limit < forever && !command_.warning_signal.empty()) {
      timers_.after(std::max(command_.time_limit - command_.warning_lead, Duration{}), [this] {
        send_signal(command_.warning_signal,
                    command_.relays_signals ? std::vector{leader_} : trees_.members(leader_));
      });
    }
    if (command_.time_limit < forever) {
      timers_.after(command_.time_limit, [this] {
        trees_.leader_has_exited(leader_) ? trees_.end(leader_) : end_as(past_time_limit(command_));
      });
    }
    timers_.after({}, [this] { keep_in_touch(); });
  }

  std::vector<std::string> environment(const fs::path& place, const std::string& marker) const {
    std::vector<std::string> variables;
    if (command_.inherit_environment) {
      variables = own_environment();
    }
    variables.push_back("TMPDIR=" + temporary_folder_.string());
    variables.insert(variables.end(), command_.environment.begin(), command_.environment.end());
    std::ranges::copy_if(own_environment(), std::back_inserter(variables), is_set_by_slurm);
    variables.insert(variables.end(), {"PWD=" + place.string(), "GRIDQ_RESOURCE=" + resource_,
                                       fmt::format("GRIDQ_CPUS={}", cpus_), marker});
    if (command_.relays_signals) {
      variables.push_back(own_program_variable());
    }
    return variables;
  }

  void write_log(RecordHeader::Kind kind, std::string_view bytes) {
    const std::string record =
        RecordHeader{.kind = kind, .data_size = bytes.size()}.bytes().append(bytes);
    wait_for_disk([&] { log_.write_at(report_.output_size, record); });
    report_.output_size += Bytes{sizeof(RecordHeader) + bytes.size()};
  }

  /// Looking at the order lets a cancel work while Slurm's controller is away.
  void keep_in_touch() {
    if (folder_.is_revoked()) {
      end_as({Ending::Kind::lost, 0, "it was given up"});
      return;
    }
    try {
      if (published_ != report_.output_size) {
        publish();
      }
    } catch (const std::system_error& error) {
      fmt::print(stderr, "{}\n", error.what());  // Only the last report is essential.
    }
    timers_.after(between_reports, [this] { keep_in_touch(); });
  }

  /// Another machine must find in the log all that the report promises.
  void publish() {
    if (report_.output_size > Bytes{}) {
      log_.sync();
    }
    folder_.save_report(report_);
    published_ = report_.output_size;
  }

  void end_as(Ending ending) {
    if (!imposed_ && !has_ended()) {
      imposed_ = std::move(ending);
      trees_.end(leader_);
    }
  }

  void on_gone(const ProcessTrees::Exit& exit) {
    timers_.cancel_all();
    report_.usage = {loop_.now() - started_, exit.cpu, exit.peak_memory, exit.mean_memory};
    const Ending ending = imposed_ ? *imposed_ : ending_of(exit, command_, place(), output_);
    const std::string problem = output_.finish();
    report_.ending = problem.empty() ? ending
                                     : Ending{Ending::Kind::files_failed, 0,
                                              fmt::format("on {}: {}", resource_, problem)};
  }

  std::string resource_;
  TaskFolder folder_;
  Command command_;
  std::uint32_t cpus_;
  Result report_;
  std::optional<Bytes> published_;
  /// Why the runner ends the command, if it does.
  std::optional<Ending> imposed_;
  fs::path temporary_folder_;
  File log_;
  Loop loop_;
  Timers timers_{loop_};
  ProcessTrees trees_{loop_};
  JobOutput output_{[this](auto kind, auto bytes) { write_log(kind, bytes); }, command_.log_limit};
  pid_t leader_ = 0;
  Time started_;
};

}  // namespace

void run_task(const std::string& resource, const TaskFolder& folder, const Slot& slot) {
  const std::optional<Dispatch> order = folder.order();
  if (order && folder.claim(slot)) {
    Runner{resource, folder, *order}.run();
  }
}

}  // namespace gridq::live::slurm
