#include "live/broker/order_limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"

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
  const std::size_t line = longest_of(order.lines);
  check_count(line, longest_line, "bytes in a line");
  const std::size_t per_brace = order.numbering.empty() ? 0 : std::max(line, longest_number);
  std::uint64_t length = command.folder.size() + command.image.size();
  for (const std::string& variable : command.environment) {
    length += variable.size() + 1;
  }
  for (const auto* words : {&command.arguments, &command.inputs, &command.outputs}) {
    for (const std::string& word : *words) {
      length +=
          word.size() + 1 + per_brace * static_cast<std::size_t>(std::ranges::count(word, '{'));
    }
  }
  check_count(length, longest_command, "bytes of command, paths and environment");
}

}  // namespace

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
  if (std::min({terms.deadline, terms.expire, order.command.time_limit}) < Duration{}) {
    throw InputError("a deadline, an expiry or a time limit cannot be negative");
  }
  check_command(order);
  check_tasks(terms.tasks);
  check_tasks(order.numbering);
  check_count(terms.after.size(), most_dependencies, "jobs to come after");
  if (!terms.held.empty() && terms.held != std::vector{all_tasks}) {
    throw InputError("a new job is held whole, or not at all");
  }
  check_terms(terms);
}

void check_terms(const JobTerms& terms) {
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
  check_count(label, longest_label, "bytes in a name, type, tag or folder");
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

}  // namespace gridq::live
