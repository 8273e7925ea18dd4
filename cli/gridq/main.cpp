#include <array>

#include "cli/service/verbs.hpp"
#include "cli/verbs.hpp"

int main(int argc, char** argv) {
  using namespace gridq::cli;
  const std::array verbs{
      Verb{"run",
           "Run a command and relay its output",
           "gridq run --deadline 30s -- make -j4",
           declare_run,
           {},
           ExitCode::run_error},
      Verb{"submit", "Submit a job and print its id",
           "gridq submit --each-line photos.txt -- convert {} {.}.png", declare_submit},
      Verb{"wait", "Wait for jobs to end", "gridq wait last", declare_wait},
      Verb{"jobs", "List jobs", "gridq jobs 7 --tasks", declare_jobs},
      Verb{"logs", "Print what jobs wrote", "gridq logs 7.3 --follow", declare_logs},
      Verb{"why", "Say why a job waits, or why it went where it did", "gridq why last",
           declare_why},
      Verb{"cancel", "End jobs and all their processes", "gridq cancel 7.100-200", declare_cancel},
      Verb{"retry", "Submit the unsuccessful tasks as a new job", "gridq retry last --wait",
           declare_retry},
      Verb{"fetch", "Collect the outputs held for a remote client", "gridq fetch 7", declare_fetch},
      Verb{"status", "Show the agents, the queues and the deadlines met", "gridq status --watch",
           declare_status},
      history_verb(),
      Verb{"dashboard", "Serve a live page and metrics on the loopback",
           "gridq dashboard --port 7480", declare_dashboard},
      Verb{"learned", "Print what an agent has learned", "gridq learned main", declare_learned},
      Verb{"up", "Start this machine's agents", "gridq up grid.toml --detach", declare_up},
      Verb{"down", "Stop this machine's agents; `up` resumes their jobs", "gridq down",
           declare_down},
      Verb{"agent", "Run one agent in the foreground", "gridq agent grid.toml main", declare_agent},
      Verb{"init", "Write a config and its keys",
           "gridq init --address head.lab:7400 --host gpu1 --host gpu2", declare_init},
      Verb{"check", "Check a config", "gridq check grid.toml", declare_check},
      Verb{"invite", "Write an access file for a new machine or user",
           "gridq invite gpu3 --role resource --out gpu3.access", declare_invite},
      Verb{"join", "Join a grid with an access file", "gridq join gpu3.access --set gpus=2",
           declare_join},
      Verb{"drain", "Give a resource no more jobs", "gridq drain gpu3", declare_drain},
      Verb{"revoke", "Shut a machine or user out", "gridq revoke gpu3", declare_revoke},
      service::verb(),
      Verb{.name = "batch",
           .summary = "Plan and run a set of tasks so that the last ends soonest",
           .sibling = "gridq-plan"},
      Verb{"salvage", "Rescue what can be read of a damaged journal", "gridq salvage",
           declare_salvage},
      Verb{"slurm-task", "Run one task on a Slurm node; a resource's batch script calls it",
           "gridq slurm-task --resource hpc --folder /scratch/gridq/hpc-1f/9c --slot 4e.0",
           declare_slurm_task},
      Verb{.name = "pack", .summary = "Fit services on the fewest nodes", .sibling = "gridq-plan"},
      Verb{.name = "sim", .summary = "Compare policies in SimGrid", .sibling = "gridq-sim"},
  };
  return run_program(verbs, argc, argv);
}
