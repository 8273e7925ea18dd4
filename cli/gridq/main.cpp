#include <algorithm>
#include <array>

#include "cli/service/verbs.hpp"
#include "cli/verbs.hpp"
#include "client/session.hpp"

namespace gridq::cli {
namespace {

Action declare_session(Flags& flags);

std::span<const Verb> all_verbs() {
  static const std::array verbs{
      Verb{"run",
           "Run a command and relay its output",
           "gridq run --deadline 30s -- make -j4",
           declare_run,
           {},
           ExitCode::run_error},
      Verb{"submit", "Submit a job and print its id",
           "gridq submit --each-line photos.txt -- convert {} {.}.png", declare_submit},
      Verb{"wait", "Wait for jobs to end", "gridq wait last", declare_wait},
      Verb{"jobs", "List jobs, and when they should end", "gridq jobs --state failed --since 2h",
           declare_jobs},
      Verb{"show", "Show a task's command, line and attempts", "gridq show 7.3", declare_show},
      Verb{"events", "Stream changes as lines of JSON", "gridq events --cursor seen.txt",
           declare_events},
      Verb{"logs", "Print what jobs wrote", "gridq logs 7.3 --follow", declare_logs},
      Verb{"why", "Say why a job waits, or why it went where it did", "gridq why last",
           declare_why},
      Verb{"cancel", "End jobs and all their processes", "gridq cancel 7.100-200", declare_cancel},
      Verb{"hold", "Keep jobs from starting", "gridq hold 7.100-200", declare_hold},
      Verb{"release", "Let held jobs start", "gridq release all", declare_release},
      Verb{"edit", "Change the deadline, priority, limits or needs of jobs",
           "gridq edit 7 --deadline 17:00 --time-limit 2h", declare_edit},
      Verb{"retry", "Submit the unsuccessful tasks as a new job", "gridq retry last --wait",
           declare_retry},
      Verb{"fetch", "Collect the outputs held for a remote client", "gridq fetch 7", declare_fetch},
      Verb{"status", "Show the agents, the queues and the deadlines met", "gridq status --watch",
           declare_status},
      history_verb(),
      Verb{"usage", "Add up who and what has used the grid",
           "gridq usage --by user,machine --since 7d --csv", declare_usage},
      Verb{"dashboard", "Serve a live page and metrics on the loopback",
           "gridq dashboard --port 7480", declare_dashboard},
      Verb{"learned", "Print the run times, failure rates and prices that were learned",
           "gridq learned", declare_learned},
      Verb{"up", "Start this machine's agents", "gridq up grid.toml --detach", declare_up},
      Verb{"down", "Stop this machine's agents; `up` resumes their jobs", "gridq down",
           declare_down},
      Verb{"reload", "Restart agents with a changed config or a new gridq; jobs run on",
           "gridq reload", declare_reload},
      Verb{"agent", "Run one agent in the foreground", "gridq agent grid.toml main", declare_agent},
      Verb{"worker", "Run as a pool's worker; its start command calls this",
           "gridq worker - <cloud-1.access", declare_worker},
      Verb{"init", "Write a config and its keys",
           "gridq init --address head.lab:7400 --host gpu1 --host gpu2", declare_init},
      Verb{"check", "Check a config", "gridq check grid.toml", declare_check},
      Verb{"invite", "Write an access file for a new machine or user",
           "gridq invite gpu3 --role resource --out gpu3.access", declare_invite},
      Verb{"join", "Join a grid with an access file", "gridq join gpu3.access --set gpus=2",
           declare_join},
      Verb{"drain", "Give a resource or a pool no more jobs", "gridq drain gpu3", declare_drain},
      Verb{"pause", "Start no more jobs anywhere, until `resume`", "gridq pause", declare_pause},
      Verb{"resume", "Start jobs again after `pause`", "gridq resume", declare_resume},
      Verb{"revoke", "Shut a machine or user out", "gridq revoke gpu3", declare_revoke},
      service::verb(),
      Verb{.name = "batch",
           .summary = "Plan and run a set of tasks so that the last ends soonest",
           .sibling = "gridq-plan"},
      Verb{"backup", "Copy the broker's journal, also while it runs", "gridq backup monday.db",
           declare_backup},
      Verb{"salvage", "Rescue what can be read of a damaged journal", "gridq salvage",
           declare_salvage},
      Verb{"slurm-path", "Print the folder of gridq's own sbatch, squeue and their kin",
           "export PATH=$(gridq slurm-path):$PATH", declare_slurm_path},
      Verb{"slurm", "Run one of those commands", "gridq slurm -- squeue --me", declare_slurm},
      Verb{"session", "Run verbs for another program, such as the Python package",
           "gridq session <requests", declare_session},
      Verb{"slurm-task", "Run one task on a Slurm node; a resource's batch script calls it",
           "gridq slurm-task --resource hpc --folder /scratch/gridq/hpc-1f/9c --slot 4e.0",
           declare_slurm_task},
      Verb{.name = "pack", .summary = "Fit services on the fewest nodes", .sibling = "gridq-plan"},
      Verb{.name = "sim", .summary = "Compare policies in SimGrid", .sibling = "gridq-sim"},
  };
  return verbs;
}

int run_in_session(std::vector<std::string> words) {
  words.insert(words.begin(), "gridq");
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  return run_program(all_verbs(), static_cast<int>(words.size()), argv.data());
}

Action declare_session(Flags& /*flags*/) {
  return [] {
    serve_session(run_in_session);
    return ExitCode::success;
  };
}

}  // namespace
}  // namespace gridq::cli

int main(int argc, char** argv) {
  return gridq::cli::run_program(gridq::cli::all_verbs(), argc, argv);
}
