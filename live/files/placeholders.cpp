#include "live/files/placeholders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/strings.hpp"

namespace gridq::live {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view folder_name(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == nowhere ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string_view without_extension(std::string_view path) {
  const std::size_t last = path.find_last_of("./");
  return last != nowhere && path[last] == '.' ? path.substr(0, last) : path;
}

}  // namespace

std::string expand(std::string_view pattern, std::string_view line, std::uint64_t position,
                   const SweepValues& values) {
  const std::string number = std::to_string(position);
  const std::array<std::pair<std::string_view, std::string_view>, 7> meanings{{
      {"{{", "{"},
      {"{}", line},
      {"{.}", without_extension(line)},
      {"{/}", base_name(line)},
      {"{//}", folder_name(line)},
      {"{/.}", without_extension(base_name(line))},
      {"{#}", number},
  }};
  std::string text;
  for (const std::string_view whole = pattern; !pattern.empty();) {
    const std::string_view name =
        values.empty() ? "" : name_at(whole, whole.size() - pattern.size());
    if (const std::optional<std::string_view> value = value_named(values, name)) {
      text += *value;
      pattern.remove_prefix(name.size() + 2);
      continue;
    }
    const auto* const meaning = std::ranges::find_if(
        meanings, [&](const auto& entry) { return pattern.starts_with(entry.first); });
    const std::string_view plain = pattern.substr(0, pattern.find('{', 1));
    text += meaning != meanings.end() ? meaning->second : plain;
    pattern.remove_prefix(meaning != meanings.end() ? meaning->first.size() : plain.size());
  }
  return text;
}

TaskCommands::TaskCommands(Order order)
    : order_(std::move(order)), lines_(split(order_.lines, '\0')) {
  lines_.pop_back();
  std::uint64_t tasks = 0;
  for (const TaskRange range : order_.numbering) {
    tasks_before_.push_back(std::exchange(tasks, tasks + range.size()));
  }
}

std::string TaskCommands::line_of(std::uint32_t task) const {
  if (!order_.sweep.empty()) {
    constexpr std::size_t longest_summary = 100'000;  // It must fit a variable.
    std::string summary;
    for (const auto& [name, text] : values_of(task)) {
      summary += fmt::format("{}{}={}", summary.empty() ? "" : " ", name, text);
    }
    return summary.substr(0, longest_summary);
  }
  return task >= 1 && task <= lines_.size() ? std::string{lines_[task - 1]} : std::to_string(task);
}

std::optional<std::uint64_t> TaskCommands::position_of(std::uint32_t task) const {
  const auto range = std::ranges::lower_bound(order_.numbering, task, {}, &TaskRange::last);
  if (range == order_.numbering.end()) {
    return std::nullopt;
  }
  return tasks_before_[static_cast<std::size_t>(range - order_.numbering.begin())] +
         (task - range->first);
}

std::optional<Bytes> TaskCommands::data_size(std::uint32_t task) const {
  const std::optional<std::uint64_t> position = position_of(task);
  return position && *position < order_.data_sizes.size()
             ? std::optional{order_.data_sizes[*position]}
             : std::nullopt;
}

std::vector<std::string> TaskCommands::expanded(std::vector<std::string> patterns,
                                                std::uint32_t task) const {
  const std::optional<std::uint64_t> position = position_of(task);
  if (!position) {
    return patterns;
  }
  const std::string line = order_.sweep.empty() ? line_of(task) : std::to_string(task);
  const SweepValues values = values_of(task);
  for (std::string& pattern : patterns) {
    pattern = expand(pattern, line, *position + 1, values);
  }
  return patterns;
}

Command TaskCommands::of(TaskId task) const {
  Command command = order_.command;
  for (std::vector<std::string>* words :
       {&command.arguments, &command.inputs, &command.outputs, &command.checkpoints}) {
    *words = expanded(std::move(*words), task.task);
  }
  if (!order_.sweep.empty()) {
    const SweepValues values = values_of(task.task);
    if (names_a_value(command.folder, values)) {
      command.folder = expanded({command.folder}, task.task).front();
    }
    std::ranges::move(variables_for(values), std::back_inserter(command.environment));
    std::ranges::move(expanded(order_.sweep_variables, task.task),
                      std::back_inserter(command.environment));
  }
  command.environment.push_back(fmt::format("GRIDQ_JOB={}", static_cast<std::uint64_t>(task.job)));
  command.environment.push_back(fmt::format("GRIDQ_TASK={}", task.task));
  command.environment.push_back("GRIDQ_LINE=" +
                                (order_.numbering.empty() ? "" : line_of(task.task)));
  return command;
}

}  // namespace gridq::live
