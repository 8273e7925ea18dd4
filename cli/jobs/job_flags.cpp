#include "cli/jobs/job_flags.hpp"

#include "cli/grid_flags.hpp"
#include "client/arrays.hpp"
#include "client/changes.hpp"
#include "client/task_options.hpp"

namespace gridq::cli {

namespace {

/// Those that a script's `#gridq` lines may have too.
void declare_job_options(Flags& flags, JobOptions& job) {
  JobTerms& terms = job.order.terms;
  Needs& needs = terms.requirements.needs;
  flags.option("--class", "NAME", job.order.class_name, "A class of the grid's config");
  const auto moment = [&](const char* name, std::optional<Moment>& target, const char* help) {
    flags.option(name, "TIME", help,
                 [&target](const std::string& text) { target = parse_moment(text); });
  };
  moment("--deadline", job.times.deadline,
         "When it should be done, such as 90s, 1h30m, 17:00 or \"tomorrow 9:00\"");
  moment("--expire", job.times.expire, "When to give up on it");
  moment("--not-before", job.times.not_before, "When it may start");
  flags.option("--priority", "N", "Among your own jobs, the highest goes first (0)",
               [&terms](const std::string& text) { terms.priority = parse_priority(text); });
  flags.option("--budget", "MONEY",
               "The most that it may cost; without a deadline, spend it to end sooner",
               [&terms](const std::string& text) { terms.budget = parse_budget(text); });
  flags.flag("--hold", job.hold, "Start nothing until `gridq release`");
  flags.integer("--max-running", terms.max_running, 1U, 1'000'000'000U,
                "Run at most N of its tasks at once; --array 1-100%N says the same");
  flags.option("--name", "NAME", terms.name, "A name for listings (the program's)");
  flags.option("--type", "TYPE", terms.type, "A kind of job, kept in the history");
  flags.integer("--cpus", job.cpus, 1U, 1'000'000U, "Cores for each task (1)");
  flags.quantity("--memory", "SIZE", job.memory, "Memory to set aside for each task, such as 2GiB");
  flags.quantity("--memory-limit", "SIZE", job.memory_limit, "Kill a task that uses more");
  flags.option("--gpus", "N", "GPUs for each task; 0.5 shares one",
               [&needs](const std::string& text) { parse_gpus(text, needs); });
  flags.option("--require", "TAG", terms.requirements.tags,
               "Only resources with this tag; @NAME is that one resource");
  flags.quantity("--time-limit", "TIME", job.time_limit, "End a task that has run this long");
  flags.option("--signal", "USR1@60s", "Send this signal so long before the time limit",
               [&job](const std::string& text) { parse_warning(text, job.order.command); });
  flags.quantity("--grace", "TIME", job.grace, "The time between SIGTERM and SIGKILL (3s)");
  flags.option("--checkpoint", "PATH", job.order.command.checkpoints,
               "Copy it back after any ending, and out with the next attempt");
  flags.flag("--restartable", terms.restartable,
             "It may be ended to make room for a pressing job, and run again");
  flags.flag("--no-pause", terms.no_pause, "Never pause it for a more pressing job");
  flags.quantity("--log-limit", "SIZE", job.log_limit,
                 "Keep this much of a task's stdout and stderr (16GB)");
  flags.integer("--retries", terms.retries, 0U, 1000U, "Run a failed task again up to N times (0)");
  flags.option("--image", "IMAGE", job.order.command.image,
               "Run in a container of this image, with Podman or Docker");
  flags.option("--cwd", "DIR", job.cwd, "In place of the present folder");
  flags.option("--env", "NAME[=VALUE]", job.variables, "Pass on or set a variable");
  flags.option("--input", "PATH", job.order.command.inputs,
               "Copy a file or folder into a private folder, and run there");
  flags.option("--output", "PATH", job.order.command.outputs,
               "Copy a file, folder or glob back after a success");
  flags.flag("--scratch", job.scratch, "Run in an empty private folder, on any resource");
  flags.option("--after", "JOB", job.after, "Start once all of this job has succeeded");
  flags.option("--after-each", "JOB", job.after_each,
               "Start each task once this job's task of its number has succeeded");
  flags.option("--after-any", "JOB", job.after_any,
               "Start once this job has ended, in whatever way");
  flags.option("--array", "1-100", "A task for each number; {} stands for it",
               [&job](const std::string& text) { read_array(text, job.order); });
  flags.option("--each-line", "FILE", job.each_line,
               "A task for each line (- for stdin); {} stands for it");
  flags.option("--each", "NAME=A,B", job.each,
               "A task for each value, or combination of several lists; {NAME} stands for it");
  flags.option("--each-row", "FILE", job.each_row,
               "A task for each row of a table; {HEADING} stands for its cell");
  flags.flag("--stdin", job.order.command.has_stdin, "Pass this command's stdin on to each task");
}

}  // namespace

void declare(Flags& flags, JobOptions& job) {
  flags.option("command", "CMD", job.order.command.arguments,
               "The program and its arguments, after --");
  flags.stop_at_positional();
  // Flags take effect in the order of their declaration, so the command line overrides the script.
  flags.option("--script", "FILE", "Run a copy of this file, with the options of its #gridq lines",
               [&job](const std::string& file) {
                 job.script = Script::read(file);
                 for (const auto& [origin, words] : job.script->options) {
                   Flags::read(origin, words,
                               [&job](Flags& own) { declare_job_options(own, job); });
                 }
               });
  declare_job_options(flags, job);
  declare(flags, job.grid);
}

}  // namespace gridq::cli
