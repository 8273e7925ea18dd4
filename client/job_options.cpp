#include "client/job_options.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/strings.hpp"
#include "client/arrays.hpp"
#include "client/data_sizes.hpp"
#include "client/private_resource.hpp"
#include "client/selection.hpp"
#include "client/thread_counts.hpp"
#include "client/transfer.hpp"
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
  const bool staged =
      options.scratch || !order.command.inputs.empty() || !order.command.outputs.empty();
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

Order make_order(const JobOptions& options) {
  Order order = options.order;
  const std::string& image = order.command.image;
  if (order.command.arguments.empty() && image.empty()) {
    throw InputError("name a command after --, as in `gridq submit -- sleep 10`");
  }
  if (!options.each_line.empty()) {
    if (!order.numbering.empty()) {
      throw InputError("--array and --each-line both make the tasks; give one of them");
    }
    read_lines(options.each_line, order);
  }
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
  if (order.command.inputs.empty() && order.command.outputs.empty()) {
    return inputs;
  }
  const live::TaskCommands commands{order};
  Selected{{.terms = order.terms}}.each_task([&](TaskId task) {
    const std::vector<std::string> own = commands.expanded(order.command.inputs, task.task);
    require_inside("--input", own);
    require_inside("--output", commands.expanded(order.command.outputs, task.task));
    inputs.insert(own.begin(), own.end());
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
  if (!options.after.empty()) {
    std::erase_if(job.inputs, [&](const std::string& input) {
      return !fs::exists(fs::path{job.order.home} / input);
    });
  }
  const bool remote = fs::exists(options.grid.state().client_access());
  if (remote || options.after.empty()) {
    job.order.terms.input_size = mean_size(job.inputs, job.order);
  }
  measure_data(job.order);
  return job;
}

Submitted submit(const JobOptions& options) {
  auto [order, inputs] = prepare(options);
  Submitted submitted{.client = options.grid.connect_or_start(), .home = order.home};
  Client& client = *submitted.client;
  suit_private_resource(options.grid, client, order.command.shell);
  if (!options.after.empty()) {
    Selection earlier;
    earlier.words = options.after;
    for (const Selected& other : earlier.resolve(client)) {
      if (other.tasks != all_tasks) {
        throw InputError(Origin{"--after"}, "name a whole job, such as " + label_of(other.job.id));
      }
      order.terms.after.push_back(other.job.id);
    }
  }
  if (!client.is_owner()) {
    upload(client, order, inputs);
  }
  options.times.apply(order.terms);
  options.times.print_readings();
  client.catch_interrupts();
  const auto accepted = client.ask<Accepted>(std::move(order));
  print_warnings(accepted);
  submitted.job = accepted.job;
  return submitted;
}

}  // namespace gridq
