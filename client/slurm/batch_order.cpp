#include "client/slurm/batch_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "base/typed_units.hpp"
#include "client/arrays.hpp"
#include "client/job_options.hpp"
#include "client/private_resource.hpp"
#include "client/slurm/allocation.hpp"
#include "client/slurm/batch_step.hpp"
#include "client/slurm/job_variables.hpp"
#include "client/slurm/rows.hpp"
#include "client/slurm/values.hpp"
#include "live/system/machine.hpp"

namespace gridq::slurm_commands {
namespace {

/// Snakemake gives all jobs of a run one name, and their rule in the comment.
std::string name_to_learn_by(const std::string& name, const std::string& comment) {
  return comment.starts_with("rule_") ? comment.substr(0, comment.find("_wildcards_")) : name;
}

void read_times(const Arguments& flags, JobOptions& job) {
  const auto span_to = [&](const char* flag) {
    return Duration{parse_date(flags.text(flag), true) - live::wall_clock()};
  };
  job.time_limit = parse_time_limit(flags.find("time").value_or("0"));
  if (flags.has("begin") && span_to("begin") > Duration{}) {
    job.times.not_before = {.span = span_to("begin")};
  }
  // Slurm drops a job that cannot end by its deadline, where gridq would let it be late.
  if (flags.has("deadline")) {
    job.times.deadline = job.times.expire = {.span = span_to("deadline")};
    if (job.times.expire->span <= (*job.time_limit < forever ? *job.time_limit : Duration{})) {
      throw InputError(Origin{"--deadline"}, "the job's time limit does not fit before it");
    }
  }
  if (const char* const soft = std::getenv("GRIDQ_DEADLINE"); soft != nullptr && *soft != '\0') {
    job.times.deadline = parse_moment(soft);
  }
}

/// Reads "[R:][B:]NAME[@SECONDS]", and returns NAME if it is meant for the script and not its
/// steps.
std::string read_signal(const std::string& text, Duration time_limit, Command& command) {
  const std::size_t name = text.rfind(':') + 1;
  const std::size_t at = text.find('@');
  const auto seconds =
      at == std::string::npos ? 60 : parse_number<std::uint16_t>(text.substr(at + 1));
  if (!seconds) {
    throw InputError(Origin{"--signal"}, "write it like USR1@60 or B:USR1@60");
  }
  const std::string signal = parse_signal_name(text.substr(name, at - name));
  if (time_limit < forever) {
    command.warning_signal = signal;
    // Slurm looks only twice a minute, so no job there is warned at its very start.
    const Duration lead{static_cast<double>(std::max<int>(*seconds, 1))};
    command.warning_lead = lead < time_limit ? lead : time_limit / 2;
  }
  return lower_case(text.substr(0, name)).find('b') != std::string::npos ? signal : "";
}

void add_singleton(Client& client, const std::string& name, JobTerms& terms) {
  for (const JobInfo& job : jobs_of(client, {client.access().name}, true)) {
    if (slurm_name(job) == name) {
      terms.after_any.push_back(job.id);
    }
  }
}

void read_dependencies(Client& client, const std::string& text, const std::string& name,
                       JobTerms& terms) {
  const Origin origin{"--dependency"};
  const std::map<std::string_view, std::vector<JobId>*> kinds{
      {"afterok", &terms.after}, {"afterany", &terms.after_any}, {"aftercorr", &terms.after_each}};
  if (text.find('?') != std::string::npos) {
    throw InputError(origin, "a gridq job waits for all its dependencies, not for any one");
  }
  for (const std::string& dependency : comma_list(text)) {
    if (dependency == "singleton") {
      add_singleton(client, name, terms);
      continue;
    }
    std::vector<std::string_view> parts = split(dependency, ':');
    if (std::isdigit(static_cast<unsigned char>(dependency[0])) != 0) {
      parts.insert(parts.begin(), "afterany");
    }
    if (!kinds.contains(parts.front()) || parts.size() < 2) {
      throw InputError(
          origin,
          fmt::format(
              R"(gridq has afterok:ID, afterany:ID, aftercorr:ID and singleton, but not "{}")",
              printable(dependency)));
    }
    for (const std::string_view id : std::span{parts}.subspan(1)) {
      const std::vector<Selected> found = find_jobs(client, id);
      if (found.size() != 1 || found.front().tasks != all_tasks) {
        throw InputError(origin,
                         fmt::format(R"(Job dependency problem: "{}" is no whole job of this grid)",
                                     printable(id)));
      }
      kinds.at(parts.front())->push_back(found.front().job.id);
    }
  }
}

void read_arguments(const Arguments& flags, const BatchScript& script, Order& order) {
  if (flags.has("array")) {
    read_array(flags.text("array"), order);
    if (order.numbering.back().last >= raw_ids_per_job) {
      throw InputError(Origin{"--array"},
                       fmt::format("its numbers must be below {}", raw_ids_per_job));
    }
  }
  order.command.arguments = {script.name};
  order.command.arguments.insert(order.command.arguments.end(), script.arguments.begin(),
                                 script.arguments.end());
  for (std::string& word : order.command.arguments) {
    // In an array gridq would take a brace for the start of a placeholder.
    word = flags.has("array") ? fmt::format("{}", fmt::join(split(word, '{'), "{{")) : word;
  }
}

std::int32_t priority_in(const Arguments& flags) {
  const std::string text = flags.find("nice").value_or("0");
  if (const auto nice = text.empty() ? 100 : parse_number<std::int32_t>(text)) {
    return -std::clamp(*nice, -1'000'000, 1'000'000);
  }
  throw InputError(Origin{"--nice"}, "it takes a whole number");
}

}  // namespace

Order batch_order(Client& client, const Arguments& flags, const BatchScript& script) {
  const Allocation allocation = allocation_for(flags, client.ask<Status>(GetStatus{}));
  const std::string name = flags.find("job-name").value_or(script.name);
  JobOptions job;
  job.hold = flags.has("hold");
  job.cwd = flags.text("chdir");
  job.memory = allocation.needs.memory;
  job.order.class_name = allocation.class_name;
  JobTerms& terms = job.order.terms;
  terms.name = name_to_learn_by(name, flags.text("comment"));
  terms.requirements.needs = allocation.needs;
  terms.requirements.tags = allocation.tags;
  terms.priority = priority_in(flags);
  terms.notes = {"name=" + name, "partition=" + allocation.partition};
  for (const char* const flag : {"account", "comment", "dependency", "error", "output", "qos"}) {
    if (flags.has(flag)) {
      terms.notes.push_back(fmt::format("{}={}", flag, flags.text(flag)));
    }
  }
  read_times(flags, job);
  read_arguments(flags, script, job.order);
  read_dependencies(client, flags.text("dependency"), name, terms);

  Order order = prepare(job).order;
  Command& command = order.command;
  const std::string script_signal =
      flags.has("signal") ? read_signal(flags.text("signal"), command.time_limit, command) : "";
  order.terms.notes.push_back("script-signal=" + script_signal);
  command.script = wrapped_script(script.text);
  command.relays_signals = true;
  command.grace = Duration{30};  // Slurm's KillWait.
  command.environment = job_variables(flags, name, allocation, order.numbering);
  std::ranges::move(step_variables(flags, script_signal), std::back_inserter(command.environment));
  command.inherit_environment = !exports_all(flags);
  order.terms.requirements.command_version = pipeline_commands;
  return order;
}

JobId submit_batch(Client& client, Order order) {
  suit_private_resource({}, client, order.command.shell);
  const auto accepted = client.ask<Accepted>(std::move(order));
  print_warnings(accepted);
  return accepted.job;
}

}  // namespace gridq::slurm_commands
