#include "client/data_sizes.hpp"

#include <algorithm>
#include <filesystem>

#include "broker/task_set.hpp"
#include "live/files/placeholders.hpp"

namespace gridq {
namespace {

/// The tasks of a larger array all get the first one's size, so that submitting stays quick.
constexpr std::uint64_t most_measured = 1'000'000;

Bytes size_if_regular(const std::filesystem::path& file) {
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(file, not_regular);
  return Bytes{not_regular ? 0 : size};
}

Bytes size_with_contents(const std::filesystem::path& path) {
  Bytes total = size_if_regular(path);
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry{path, error}, end;
       !error && entry != end; entry.increment(error)) {
    total += size_if_regular(entry->path());
  }
  return total;
}

}  // namespace

void measure_data(Order& order) {
  const Command& command = order.command;
  const bool has_inputs = !command.inputs.empty();
  if (!has_inputs && (command.folder.empty() || command.arguments.size() < 2)) {
    return;
  }
  const live::TaskCommands commands{
      {.numbering = order.numbering, .lines = order.lines, .sweep = order.sweep}};
  const auto size_of = [&](const std::string& pattern, std::uint32_t task) {
    const auto path =
        std::filesystem::path{order.home} / commands.expanded({pattern}, task).front();
    return has_inputs ? size_with_contents(path) : size_if_regular(path);
  };

  TaskSet tasks{order.terms.tasks};
  Bytes common;
  std::vector<std::string> varying;
  for (const std::string& pattern :
       has_inputs ? std::span{command.inputs} : std::span{command.arguments}.subspan(1)) {
    const bool varies =
        tasks.size() > 1 && tasks.size() <= most_measured && pattern.find('{') != std::string::npos;
    // An argument that is no file for the first task is taken to be none for the others.
    if (const Bytes first = size_of(pattern, tasks.first()); !varies) {
      common += first;
    } else if (has_inputs || first > Bytes{}) {
      varying.push_back(pattern);
    }
  }
  Bytes total;
  while (!varying.empty() && !tasks.empty()) {
    const std::uint32_t task = tasks.take_first();
    Bytes& size = order.data_sizes.emplace_back(common);
    for (const std::string& pattern : varying) {
      size += size_of(pattern, task);
    }
    total += size;
  }
  order.terms.data_size = varying.empty() ? common : total / order.data_sizes.size();
}

}  // namespace gridq
