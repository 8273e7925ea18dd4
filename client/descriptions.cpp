#include "client/descriptions.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text_table.hpp"
#include "base/units.hpp"
#include "base/words.hpp"
#include "client/forecasts.hpp"
#include "client/outcomes.hpp"
#include "client/reasons.hpp"
#include "client/time_text.hpp"

namespace gridq {
namespace {

std::string needs_text(const Requirements& requirements) {
  const Needs& needs = requirements.needs;
  std::vector<std::string> parts{counted(needs.cpus, "cpu")};
  if (needs.memory > Bytes{}) {
    parts.push_back(gridq::to_text(needs.memory) + " of memory");
  }
  if (needs.gpus > 0) {
    parts.push_back(fmt::format("{:g} GPU{}", needs.gpu_amount(), needs.gpus > 1 ? "s" : ""));
  }
  for (const std::string& tag : requirements.tags) {
    parts.push_back("the tag " + tag);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string ending_of(const PastAttempt& attempt, const TaskRecord& record) {
  if (attempt.number == record.tries.starts && record.state == TaskState::running) {
    return record.paused ? describe_pause(record) : "running";
  }
  const std::string ending = describe_ending({.ending = attempt.ending});
  if (!ending.empty() || attempt.ending.succeeded()) {
    return ending.empty() ? "completed" : ending;
  }
  return std::string{is_final(record.state) ? to_text(record.state) : "stopped"};
}

/// A private grid passes on the whole environment, of which only the differences are news.
std::string environment_text(const std::vector<std::string>& environment) {
  std::string text;
  std::size_t alike = 0;
  std::size_t hidden = 0;
  for (const std::string& variable : environment) {
    const std::size_t equals = variable.find('=');
    const char* const here = std::getenv(variable.substr(0, equals).c_str());
    if (equals != std::string::npos && here != nullptr && variable.substr(equals + 1) == here) {
      ++alike;
    } else {
      hidden += equals == std::string::npos ? 1 : 0;
      text += fmt::format("  {}\n", printable(variable));
    }
  }
  text += alike > 0 ? fmt::format("  and {} as in this shell\n", counted(alike, "variable")) : "";
  return fmt::format("\nEnvironment{}:\n{}", hidden > 0 ? " (only its owner sees the values)" : "",
                     text);
}

nlohmann::ordered_json words_json(const std::vector<std::string>& words) {
  auto list = nlohmann::ordered_json::array();
  for (const std::string& word : words) {
    list.push_back(valid_utf8(word));
  }
  return list;
}

nlohmann::ordered_json attempt_json(const PastAttempt& attempt, const TaskRecord& record) {
  using Value = nlohmann::ordered_json;
  const auto if_known = [](auto value, bool is_known) { return is_known ? Value(value) : Value{}; };
  const Usage& usage = attempt.usage;
  const bool measured = usage.wall > Duration{};
  const std::optional<int> code =
      exit_code_of({.state = TaskState::failed, .ending = attempt.ending});
  return {{"attempt", attempt.number},
          {"resource", valid_utf8(attempt.resource)},
          {"started", if_known(attempt.started, attempt.started > 0)},
          {"ended", if_known(attempt.ended, attempt.ended > 0)},
          {"exit_code", if_known(code.value_or(0), code.has_value())},
          {"ending", valid_utf8(ending_of(attempt, record))},
          {"run_time", if_known(usage.wall.value(), measured)},
          {"paused_time", if_known(usage.paused.value(), measured)},
          {"cpu_time", if_known(usage.cpu.value(), measured)},
          {"peak_memory", if_known(usage.peak_memory.value(), measured)}};
}

}  // namespace

TaskId task_to_show(Client& client, const Selected& selected) {
  const Counts& counts = selected.job.counts;
  TaskId task{selected.job.id, selected.ranges().front().first};
  if (selected.job.is_array && selected.tasks.size() > 1 && counts.failed + counts.running > 0) {
    const TaskState wanted = counts.failed > 0 ? TaskState::failed : TaskState::running;
    client.each_record({.target = selected.target(), .states = bit_of(wanted), .limit = 1},
                       [&](const TaskRecord& record) {
                         task.task = record.tasks.first;
                         return false;
                       });
  }
  return task;
}

void require_attempt(Client& client, const Selected& selected, std::uint32_t attempt) {
  // A broker that keeps only the latest logs refuses this.
  std::uint32_t most =
      client.ask<Description>(Describe{{selected.job.id, selected.ranges().front().first}})
          .record.tries.starts;
  client.each_record({selected.target()}, [&](const TaskRecord& record) {
    most = std::max(most, record.tries.starts);
    return most < attempt;
  });
  if (most < attempt) {
    throw InputError(Origin{"--attempt"},
                     fmt::format("{} has had {}", selected.label(), counted(most, "attempt")));
  }
}

std::vector<PastAttempt> attempts_of(const TaskRecord& record) {
  std::vector<PastAttempt> attempts = record.earlier;
  if (record.tries.starts > (attempts.empty() ? 0 : attempts.back().number)) {
    attempts.push_back({record.tries.starts, record.resource, record.started, record.ended,
                        record.ending, record.usage});
  }
  return attempts;
}

std::string command_text(const std::vector<std::string>& arguments) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"_-+=:,./@%"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  std::vector<std::string> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments) {
    words.push_back(!argument.empty() && std::ranges::all_of(argument, is_plain)
                        ? argument
                        : fmt::format("'{}'", fmt::join(split(argument, '\''), R"('\'')")));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

Facts public_facts(const JobInfo& job) {
  const JobTerms& terms = job.terms;
  Facts facts{{"Name", terms.name},
              {"User", job.user},
              {"Class", job.class_name},
              {"Needs", needs_text(terms.requirements)},
              {"Submitted", clock_text(job.submitted)}};
  if (terms.deadline < forever) {
    facts.emplace_back("Deadline", fmt::format("{}, {} after that",
                                               clock_text(job.submitted + terms.deadline.value()),
                                               roughly(terms.deadline)));
  }
  if (terms.time_limit < forever) {
    facts.emplace_back("Time limit", roughly(terms.time_limit));
  }
  if (terms.budget < no_budget) {
    facts.emplace_back("Budget", money_text(terms.budget));
  }
  if (job.cost > 0) {
    facts.emplace_back("Cost", money_text(job.cost) + (job.is_array ? " for all tasks" : ""));
  }
  std::vector<std::string> before;
  for (const std::vector<JobId>* jobs : {&terms.after, &terms.after_each, &terms.after_any}) {
    for (const JobId other : *jobs) {
      before.push_back(label_of(other));
    }
  }
  if (!before.empty()) {
    facts.emplace_back("After", fmt::format("{}", fmt::join(before, ", ")));
  }
  if (job.ended > 0) {
    facts.emplace_back("Ended", clock_text(job.ended));
  }
  return facts;
}

Facts private_facts(const Description& task) {
  Facts facts{{"Command", command_text(task.arguments)},
              {"Line", task.line},
              {"Image", task.image},
              {"Folder", task.folder + (task.is_staged ? " (it runs in a private one)" : "")},
              {"Inputs", command_text(task.inputs)},
              {"Outputs", command_text(task.outputs)}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::vector<std::vector<std::string>> attempt_rows(const TaskRecord& record) {
  std::vector<std::vector<std::string>> rows{
      {">Attempt", "Ending", "Resource", "Started", "Ended", ">Ran", ">CPU", ">Memory"}};
  for (const PastAttempt& attempt : attempts_of(record)) {
    const auto measured = [&](auto amount) {
      return attempt.usage.wall > Duration{} ? gridq::to_text(amount) : "";
    };
    rows.push_back({std::to_string(attempt.number), ending_of(attempt, record), attempt.resource,
                    attempt.started > 0 ? clock_text(attempt.started) : "",
                    attempt.ended > 0 ? clock_text(attempt.ended) : "",
                    measured(attempt.usage.wall), measured(attempt.usage.cpu),
                    measured(attempt.usage.peak_memory)});
  }
  return rows;
}

std::string show_text(const Selected& selected, const Description& task) {
  const JobInfo& job = selected.job;
  const std::string label = label_of(job, task.record.tasks);
  std::string text = job.is_array && selected.tasks == all_tasks
                         ? fmt::format("Job {}: {}\n", selected.label(), describe(job.counts))
                         : "";
  text += fmt::format("{} {}\n", label, state_and_cause({task.record}));
  for (const Facts& facts : {private_facts(task), public_facts(job)}) {
    for (const auto& [name, value] : facts) {
      text += fmt::format("  {:<11}{}\n", name, printable(value));
    }
  }
  for (const std::string& sentence :
       forecast_sentences(job.forecast, job.terms.requirements.needs)) {
    text += fmt::format("  {}\n", sentence);
  }
  if (const auto rows = attempt_rows(task.record); rows.size() > 1) {
    TextTable table{rows.front()};
    std::for_each(rows.begin() + 1, rows.end(), [&](const auto& row) { table.add(row); });
    text += fmt::format("\n{}`gridq logs {}{}` prints what it wrote.\n", table.text(), label,
                        rows.size() > 2 ? " --attempt N" : "");
  }
  return text + environment_text(task.environment);
}

nlohmann::ordered_json show_json(const Selected& selected, const Description& task) {
  using Value = nlohmann::ordered_json;
  const JobInfo& job = selected.job;
  const Needs& needs = job.terms.requirements.needs;
  Value json = task_json(selected, task.record, task.record.tasks.first);
  json["command"] = words_json(task.arguments);
  json["line"] = job.is_array ? Value(valid_utf8(task.line)) : Value{};
  json["cwd"] = valid_utf8(task.folder);
  json["staged"] = task.is_staged;
  json["inputs"] = words_json(task.inputs);
  json["outputs"] = words_json(task.outputs);
  json["image"] = task.image.empty() ? Value{} : Value(valid_utf8(task.image));
  json["needs"] = {{"cpus", needs.cpus},
                   {"memory", needs.memory.value()},
                   {"gpus", needs.gpu_amount()},
                   {"tags", words_json(job.terms.requirements.tags)}};
  Value environment = Value::object();
  for (const std::string& variable : task.environment) {
    const std::size_t equals = variable.find('=');
    environment[valid_utf8(variable.substr(0, equals))] =
        equals == std::string::npos ? Value{} : Value(valid_utf8(variable.substr(equals + 1)));
  }
  json["environment"] = std::move(environment);
  json["attempts"] = Value::array();
  for (const PastAttempt& attempt : attempts_of(task.record)) {
    json["attempts"].push_back(attempt_json(attempt, task.record));
  }
  return json;
}

}  // namespace gridq
