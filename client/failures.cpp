#include "client/failures.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "client/outcomes.hpp"

namespace gridq {
namespace {

constexpr std::size_t longest_failure_line = 200;

std::string last_words_of(Client& client, TaskId task) {
  const auto output = client.ask<Output>(Read{.task = task, .tail = 4000});
  const std::string_view said = trim(output.err);
  return output.more
             ? ""
             : std::string{said.substr(said.rfind('\n') + 1).substr(0, longest_failure_line)};
}

std::string line_of_failure(Client& client, TaskId task) {
  try {
    std::string line = client.ask<Description>(Describe{task}).line;
    return line == std::to_string(task.task) ? "" : line;
  } catch (const std::runtime_error&) {
    return {};  // A broker of version 0.1 does not tell.
  }
}

}  // namespace

std::vector<FailedTask> first_failures(Client& client, const std::vector<Selected>& selected,
                                       const Counts& counts, std::size_t most) {
  std::vector<FailedTask> failures;
  for (auto one = selected.begin();
       counts.unsuccessful() > 0 && one != selected.end() && failures.size() < most; ++one) {
    client.each_record({one->target(), true}, [&](const TaskRecord& record) {
      if (record.state == TaskState::failed || counts.failed == 0) {
        const TaskId task{one->job.id, record.tasks.first};
        const bool has_line = one->job.is_array && record.tasks.size() == 1;
        FailedTask& failure = failures.emplace_back(FailedTask{&*one, record});
        failure.line = has_line ? line_of_failure(client, task) : "";
        failure.last_words = last_words_of(client, task);
      }
      return failures.size() < most;
    });
  }
  return failures;
}

std::string failure_text(const FailedTask& failure) {
  const auto& [of, record, line, last_words] = failure;
  const std::string ending = describe_ending(record);
  const bool names_resource = ending.starts_with("on " + record.resource);
  return fmt::format(
      "  {}{} {}{}{}\n{}", label_of(of->job, record.tasks),
      line.empty() ? "" : fmt::format(" ({})", printable(line.substr(0, longest_failure_line))),
      to_text(record.state),
      record.resource.empty() || names_resource ? "" : " on " + printable(record.resource),
      ending.empty() ? "" : ": " + printable(ending),
      last_words.empty() ? "" : fmt::format("    {}\n", printable(last_words)));
}

nlohmann::ordered_json outcome_json(Client& client, const std::vector<Selected>& selected,
                                    const Counts& counts) {
  using Value = nlohmann::ordered_json;
  constexpr std::size_t most_listed = 20;
  Value json = to_json(counts);
  json["jobs"] = Value::array();
  for (const Selected& one : selected) {
    json["jobs"].push_back(one.label());
  }
  json["failures"] = Value::array();
  for (const FailedTask& failure : first_failures(client, selected, counts, most_listed)) {
    Value task = to_json(failure.of->job, failure.record, failure.record.tasks.first);
    task["line"] = failure.line.empty() ? Value{} : Value(valid_utf8(failure.line));
    task["last_words"] = valid_utf8(failure.last_words);
    json["failures"].push_back(std::move(task));
  }
  return json;
}

}  // namespace gridq
