#include "cli/jobs/job_flags.hpp"

#include "cli/grid_flags.hpp"
#include "client/arrays.hpp"
#include "client/changes.hpp"

namespace gridq::cli {

void declare(Flags& flags, JobOptions& job) {
  JobTerms& terms = job.order.terms;
  Needs& needs = terms.requirements.needs;
  flags.option("command", "CMD", job.order.command.arguments,
               "The program and its arguments, after --");
  flags.stop_at_positional();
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
  flags.flag("--hold", job.hold, "Start nothing until `gridq release`");
  flags.integer("--max-running", terms.max_running, 1U, 1'000'000'000U,
                "Run at most N of its tasks at once; --array 1-100%N says the same");
  flags.option("--name", "NAME", terms.name, "A name for listings (the program's)");
  flags.option("--type", "TYPE", terms.type, "A kind of job, kept in the history");
  flags.integer("--cpus", job.cpus, 1U, 1'000'000U, "Cores for each task (1)");
  flags.quantity("--memory", "SIZE", job.memory, "Memory to set aside for each task, such as 2GiB");
  flags.integer("--gpus", needs.gpus, 0U, 1024U, "GPUs for each task");
  flags.option("--require", "TAG", terms.requirements.tags,
               "Only resources with this tag; @NAME is that one resource");
  flags.quantity("--time-limit", "TIME", job.time_limit, "End a task that has run this long");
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
               "Copy a file or folder back after a success");
  flags.flag("--scratch", job.scratch, "Run in an empty private folder, on any resource");
  flags.option("--after", "JOB", job.after, "Start once all of this job has succeeded");
  flags.option("--array", "1-100", "A task for each number; {} stands for it",
               [&job](const std::string& text) { read_array(text, job.order); });
  flags.option("--each-line", "FILE", job.each_line,
               "A task for each line (- for stdin); {} stands for it");
  declare(flags, job.grid);
}

}  // namespace gridq::cli
