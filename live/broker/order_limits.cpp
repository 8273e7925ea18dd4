#include "live/broker/order_limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/words.hpp"
#include "broker/dependencies.hpp"
#include "live/files/sweep.hpp"

namespace gridq::live {
namespace {

/// Twice what Linux lets a program have by default.
constexpr std::size_t longest_command = 4'000'000;
/// Linux takes no longer argument or variable.
constexpr std::size_t longest_line = 131'000;
constexpr std::size_t longest_label = 4096;
constexpr std::size_t most_tags = 1000;
constexpr std::size_t most_dependencies = 100'000;

void check_count(std::uint64_t count, std::uint64_t most, std::string_view things) {
  if (count > most) {
    throw InputError(fmt::format("a job can have {} {}, and this has {}", most, things, count));
  }
}

std::size_t longest_of(std::string_view lines) {
  std::size_t longest = 0;
  for (std::size_t end = 0; (end = lines.find('\0')) != std::string_view::npos;) {
    longest = std::max(longest, end);
    lines.remove_prefix(end + 1);
  }
  return longest;
}

/// As the longest of its tasks could have it.
void check_command(const Order& order) {
  constexpr std::size_t longest_number = 10;
  const Command& command = order.command;
  std::size_t line = longest_of(order.lines);
  std::uint64_t values = 0;
  for (const SweepAxis& axis : order.sweep) {
    const std::size_t longest = longest_of(axis.values);
    line = std::max(line, longest);
    for (const std::string& name : axis.names) {
      values += 2 * (name.size() + longest);
    }
  }
  check_count(line, longest_line, "bytes in a line");
  const std::size_t per_brace = order.numbering.empty() ? 0 : std::max(line, longest_number);
  std::uint64_t length =
      command.folder.size() + command.image.size() + command.script.size() + values;
  for (const std::string& variable : command.environment) {
    length += variable.size() + 1;
  }
  for (const auto* words : {&command.arguments, &command.inputs, &command.outputs,
                            &command.checkpoints, &order.sweep_variables}) {
    for (const std::string& word : *words) {
      length +=
          word.size() + 1 + per_brace * static_cast<std::size_t>(std::ranges::count(word, '{'));
    }
  }
  check_count(length, longest_command, "bytes of command, paths and environment");
}

}  // namespace

void check_tasks(const std::vector<TaskRange>& ranges) {
  std::uint64_t next = 0;
  std::uint64_t count = 0;
  for (const TaskRange range : ranges) {
    if (range.first < next || range.last < range.first) {
      throw InputError("the task numbers must ascend");
    }
    next = std::uint64_t{range.last} + 1;
    count += range.size();
  }
  check_count(count, most_tasks, "tasks");
}

void check_limits(const Order& order) {
  const JobTerms& terms = order.terms;
  const Requirements& requirements = terms.requirements;
  const bool says_what = !order.command.arguments.empty() || !order.command.image.empty();
  if (!says_what || terms.tasks.empty() || requirements.needs.cpus == 0) {
    throw InputError("a job needs a command, a task and a cpu");
  }
  if (requirements.needs.is_replica() || !requirements.resource.empty()) {
    throw InputError("only the broker makes replicas of services; see `gridq service --help`");
  }
  if (std::min({terms.deadline, terms.expire, order.command.time_limit, order.command.grace}) <
      Duration{}) {
    throw InputError("a deadline, an expiry or a time limit cannot be negative");
  }
  check_command(order);
  check_tasks(terms.tasks);
  check_tasks(order.numbering);
  if (!order.sweep.empty() && (order.numbering.size() != 1 || order.numbering.front().first != 1 ||
                               order.numbering.front().last != Sweep{order.sweep}.size())) {
    throw InputError("a sweep has a task for each combination of its values");
  }
  check_count(jobs_before(terms).size(), most_dependencies, "jobs to come after");
  if (!terms.held.empty() && terms.held != std::vector{all_tasks}) {
    throw InputError("a new job is held whole, or not at all");
  }
  check_terms(terms);
}

void check_terms(const JobTerms& terms) {
  if (terms.budget < 0) {
    throw InputError("a budget cannot be negative");
  }
  const Requirements& requirements = terms.requirements;
  if (requirements.needs.cpus == 0) {
    throw InputError("a job needs a cpu");
  }
  if (terms.not_before < Duration{} || terms.not_before == forever) {
    throw InputError("its earliest start cannot be negative or endless");
  }
  if (terms.not_before > Duration{} && terms.not_before >= terms.expire) {
    throw InputError("it would expire before it may start");
  }
  check_count(requirements.tags.size(), most_tags, "tags");
  std::size_t label = std::max({terms.name.size(), terms.type.size(), requirements.folder.size(),
                                requirements.machine.size()});
  for (const std::string& tag : requirements.tags) {
    label = std::max(label, tag.size());
  }
  check_count(terms.notes.size(), most_tags, "notes");
  for (const std::string& note : terms.notes) {
    label = std::max(label, note.size());
  }
  check_count(label, longest_label, "bytes in a name, type, tag, note or folder");
}

void check_caps(const JobTerms& terms, const People& people) {
  const Needs& needs = terms.requirements.needs;
  const UserSettings user = people.settings_of(terms.user);
  if (user.allows(needs)) {
    return;
  }
  const bool of_cpus = needs.cpus > user.max_cpus;
  throw InputError(
      fmt::format("a task needs {0} {1}, and {2} may use {3} at once (user.{2}.max_{1})",
                  of_cpus ? needs.cpus : needs.gpu_amount(), of_cpus ? "cpus" : "gpus", terms.user,
                  of_cpus ? user.max_cpus : user.max_gpus));
}

void check_same_tasks(const Order& order, const JobInfo& earlier) {
  const auto number = static_cast<std::uint64_t>(earlier.id);
  const TaskSet theirs{earlier.terms.tasks};
  TaskSet own{order.terms.tasks};
  if (own.size() != theirs.size()) {
    throw InputError(Origin{"--after-each"},
                     fmt::format("job {} has {} and this one has {}, so they cannot be paired; "
                                 "give both the same tasks, or use --after",
                                 number, counted(theirs.size(), "task"), own.size()));
  }
  for (const TaskRange range : earlier.terms.tasks) {
    own.take(range);
  }
  if (!own.empty()) {
    throw InputError(
        Origin{"--after-each"},
        fmt::format("job {} has no task {}; number the tasks of both alike", number, own.first()));
  }
}

bool needs_upload(const Order& order, bool is_owner) {
  const Command& command = order.command;
  const bool has_files = !command.inputs.empty() || !command.checkpoints.empty();
  return command.has_stdin || (has_files && !is_owner);
}

}  // namespace gridq::live
