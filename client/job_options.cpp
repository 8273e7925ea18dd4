#include "client/job_options.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/strings.hpp"
#include "broker/task_set.hpp"
#include "client/arrays.hpp"
#include "client/data_sizes.hpp"
#include "client/private_resource.hpp"
#include "client/selection.hpp"
#include "client/sweeps.hpp"
#include "client/task_options.hpp"
#include "client/thread_counts.hpp"
#include "client/transfer.hpp"
#include "live/broker/order_limits.hpp"
#include "live/files/placeholders.hpp"
#include "live/files/stream_source.hpp"
#include "live/system/machine.hpp"
#include "live/system/shell.hpp"

namespace gridq {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> environment_for(const JobOptions& options, bool whole) {
  std::vector<std::string> variables;
  for (char** variable = environ; whole && *variable != nullptr; ++variable) {
    if (!std::string_view{*variable}.starts_with("TMPDIR=")) {  // Each attempt gets its own.
      variables.emplace_back(*variable);
    }
  }
  for (const std::string& given : options.variables) {
    const char* const value = std::getenv(given.c_str());
    if (given.starts_with('=') || (given.find('=') == std::string::npos && value == nullptr)) {
      throw InputError(Origin{"--env"},
                       fmt::format(R"("{}" is not set here; write NAME=VALUE)", printable(given)));
    }
    variables.push_back(given.find('=') == std::string::npos ? given + '=' + value : given);
  }
  return variables;
}

void set_folder(const JobOptions& options, Order& order) {
  const bool staged = options.scratch || !order.command.inputs.empty() ||
                      !order.command.outputs.empty() || !order.command.checkpoints.empty();
  // A folder that only the resources have may be named, so it need not exist here.
  order.home = (fs::weakly_canonical(fs::absolute(options.cwd.empty() ? "." : options.cwd)) / "")
                   .parent_path();
  if (staged && !fs::is_directory(order.home)) {
    throw InputError(Origin{"--cwd"}, printable(order.home) + " is no folder");
  }
  if (!staged) {
    order.command.folder = order.terms.requirements.folder = order.home;
    order.terms.requirements.machine = live::machine_id();
  }
}

void make_tasks(const JobOptions& options, Order& order) {
  const bool is_sweep = !options.each.empty() || !options.each_row.empty();
  if (!options.each_line.empty() && !order.numbering.empty()) {
    throw InputError("--array and --each-line both make the tasks; give one of them");
  }
  if (is_sweep && (!options.each_line.empty() || !order.numbering.empty())) {
    throw InputError(fmt::format(
        "{} and {} both make the tasks; give one of them, or add a list like --each n=1-10",
        options.each_line.empty() ? "--array" : "--each-line",
        options.each.empty() ? "--each-row" : "--each"));
  }
  if (order.command.has_stdin && (options.each_line == "-" || options.each_row == "-")) {
    throw InputError(Origin{"--stdin"}, "the list of tasks is read from stdin already");
  }
  if (!options.each_line.empty()) {
    read_lines(options.each_line, order);
  }
  if (is_sweep) {
    std::ranges::copy_if(options.variables, std::back_inserter(order.sweep_variables),
                         [](const std::string& variable) {
                           return variable.find('{', variable.find('=')) != std::string::npos;
                         });
    make_sweep(options.each, options.each_row, order);
  }
}

Order make_order(const JobOptions& options) {
  Order order = options.order;
  if (options.script) {
    order.command.script = options.script->text;
    order.command.arguments.insert(order.command.arguments.begin(), options.script->name);
  }
  const std::string& image = order.command.image;
  if (order.command.arguments.empty() && image.empty()) {
    throw InputError("name a command after --, as in `gridq submit -- sleep 10`");
  }
  make_tasks(options, order);
  order.token = live::random_token();
  JobTerms& terms = order.terms;
  terms.tasks = order.numbering.empty() ? terms.tasks : order.numbering;
  if (terms.name.empty()) {
    terms.name = fs::path{order.command.arguments.empty() ? image : order.command.arguments.front()}
                     .filename();
  }
  if (!image.empty()) {
    terms.requirements.tags.emplace_back(container_tag);
  }
  options.times.apply(terms);
  terms.held = options.hold ? std::vector{all_tasks} : std::vector<TaskRange>{};
  terms.requirements.needs.cpus = options.cpus.value_or(terms.requirements.needs.cpus);
  terms.requirements.needs.memory = options.memory.value_or(Bytes{});

  Command& command = order.command;
  command.time_limit = options.time_limit.value_or(forever);
  command.log_limit = options.log_limit.value_or(command.log_limit);
  command.grace = options.grace.value_or(command.grace);
  command.memory_limit = options.memory_limit.value_or(Bytes{});
  if (options.memory_limit == Bytes{}) {
    throw InputError(Origin{"--memory-limit"}, "it must be more than zero, like 2GiB");
  }
  terms.requirements.command_version =
      needs_recent_resource(command) ? pipeline_commands : plain_commands;
  check_task_options(order);
  // An image brings its own environment, whose PATH the submitter's would spoil.
  command.inherit_environment = !options.grid.state().is_private() || !image.empty();
  command.environment = environment_for(options, !command.inherit_environment);
  if (options.cpus) {
    add_thread_counts(*options.cpus, command.environment);
  }
  if (options.grid.state().is_private()) {
    command.shell = live::own_shell();
  }
  set_folder(options, order);
  return order;
}

void require_inside(const std::string& flag, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (!live::inside_path(path)) {
      throw InputError(Origin{flag},
                       fmt::format(R"("{}" is outside the job's folder; give a relative path )"
                                   "inside it, or name another folder with --cwd",
                                   printable(path)));
    }
  }
}

/// Checks every task's paths, and returns all the inputs.
std::set<std::string> staged_inputs(const Order& order) {
  std::set<std::string> inputs;
  if (order.command.inputs.empty() && order.command.outputs.empty() &&
      order.command.checkpoints.empty()) {
    return inputs;
  }
  const live::TaskCommands commands{order};
  Selected{{.terms = order.terms}}.each_task([&](TaskId task) {
    const std::vector<std::string> own = commands.expanded(order.command.inputs, task.task);
    require_inside("--input", own);
    require_inside("--output", commands.expanded(order.command.outputs, task.task));
    inputs.insert(own.begin(), own.end());
    const std::vector<std::string> checkpoints =
        commands.expanded(order.command.checkpoints, task.task);
    require_inside("--checkpoint", checkpoints);
    for (const std::string& checkpoint : checkpoints) {
      std::ranges::copy(live::paths_matching(order.home, checkpoint),
                        std::inserter(inputs, inputs.end()));
    }
  });
  return inputs;
}

Bytes mean_size(const std::set<std::string>& inputs, const Order& order) {
  Bytes total;
  for (const std::string& input : inputs) {
    try {
      total +=
          live::StreamSource{live::list_tree(order.home, {input}, {.is_own = true}), plain_files}
              .size();
    } catch (const std::runtime_error& error) {
      throw InputError(Origin{"--input"}, printable(error.what()));
    }
  }
  return inputs.empty() ? total : total * order.command.inputs.size() / inputs.size();
}

std::vector<JobInfo> whole_jobs(Client& client, const std::string& flag,
                                const std::vector<std::string>& words) {
  std::vector<JobInfo> jobs;
  Selection earlier;
  earlier.words = words;
  for (Selected& other : words.empty() ? std::vector<Selected>{} : earlier.resolve(client)) {
    if (other.tasks != all_tasks) {
      throw InputError(Origin{flag}, "name a whole job, such as " + label_of(other.job.id));
    }
    jobs.push_back(std::move(other.job));
  }
  return jobs;
}

void resolve_dependencies(const JobOptions& options, Client& client, Order& order) {
  for (const JobInfo& job : whole_jobs(client, "--after", options.after)) {
    order.terms.after.push_back(job.id);
  }
  for (const JobInfo& job : whole_jobs(client, "--after-each", options.after_each)) {
    live::check_same_tasks(order, job);
    order.terms.after_each.push_back(job.id);
  }
  for (const JobInfo& job : whole_jobs(client, "--after-any", options.after_any)) {
    order.terms.after_any.push_back(job.id);
  }
}

}  // namespace

void print_warnings(const Accepted& accepted) {
  for (const std::string& warning : accepted.warnings) {
    fmt::print(stderr, "gridq: {}\n", printable(warning));
  }
}

PreparedJob prepare(const JobOptions& options) {
  PreparedJob job{make_order(options)};
  job.inputs = staged_inputs(job.order);
  // An input may be the output of a job that this one comes after.
  if (options.comes_after_others()) {
    std::erase_if(job.inputs, [&](const std::string& input) {
      return !fs::exists(fs::path{job.order.home} / input);
    });
  }
  const bool remote = fs::exists(options.grid.state().client_access());
  if (remote || !options.comes_after_others()) {
    job.order.terms.input_size = mean_size(job.inputs, job.order);
  }
  measure_data(job.order);
  return job;
}

Submitted submit(const JobOptions& options) {
  auto [order, inputs] = prepare(options);
  print_warnings(
      {.warnings = options.script ? options.script->warnings : std::vector<std::string>{}});
  if (const std::string warning = warning_of_unread_script(order.command);
      !warning.empty() && options.each_line != "-" && options.each_row != "-") {
    print_warnings({.warnings = {warning}});
  }
  const auto input = order.command.has_stdin ? std::make_unique<SpooledStdin>() : nullptr;
  Submitted submitted{.client = options.grid.connect_or_start(), .home = order.home};
  Client& client = *submitted.client;
  suit_private_resource(options.grid, client, order.command.shell);
  resolve_dependencies(options, client, order);
  if (needs_recent_broker(order) && !is_recent_broker(client)) {
    throw std::runtime_error("the broker is too old for this job's options; upgrade it");
  }
  if (live::needs_upload(order, client.is_owner()) && !options.dry_run) {
    upload(client, order, client.is_owner() ? std::set<std::string>{} : inputs, input.get());
  }
  options.times.apply(order.terms);
  options.times.print_readings();
  client.catch_interrupts();
  submitted.needs = order.terms.requirements.needs;
  submitted.tasks = TaskSet{order.terms.tasks}.size();
  submitted.accepted = client.ask<Accepted>(options.dry_run ? Question{Preview{std::move(order)}}
                                                            : Question{std::move(order)});
  if (!options.quiet) {
    print_warnings(submitted.accepted);
  }
  return submitted;
}

}  // namespace gridq
