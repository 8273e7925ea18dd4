#include "client/outcomes.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fmt/chrono.h>
#include "base/strings.hpp"
#include "broker/holds.hpp"
#include "broker/task_set.hpp"
#include "client/forecasts.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& bytes) {
  return bytes.empty() ? Json{} : Json(valid_utf8(bytes));
}

}  // namespace

std::string_view to_text(TaskState state) {
  constexpr std::array names{"waiting", "running", "completed", "failed", "cancelled", "expired"};
  return names.at(static_cast<std::size_t>(state));
}

std::string describe_ending(const TaskRecord& record) {
  const Ending& ending = record.ending;
  return ending.kind == Ending::Kind::exited && ending.code != 0
             ? fmt::format("exit code {}", ending.code)
             : ending.detail;
}

std::string describe_pause(const TaskRecord& record) {
  if (!record.paused) {
    return {};
  }
  return record.paused_for == JobId{} ? "paused for a more pressing job"
                                      : "paused for job " + label_of(record.paused_for);
}

std::string describe(const Counts& counts) {
  std::vector<std::string> parts;
  const auto add = [&](std::uint64_t count, std::string_view what) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, what));
    }
  };
  add(counts.completed,
      counts.late > 0 ? fmt::format("completed ({} late)", counts.late) : "completed");
  add(counts.failed, "failed");
  add(counts.cancelled, "cancelled");
  add(counts.expired, "expired");
  add(counts.running,
      counts.paused > 0 ? fmt::format("running ({} paused)", counts.paused) : "running");
  add(counts.waiting, "waiting");
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_stay(const JobInfo& job, TaskRange tasks) {
  std::vector<std::string> held;
  std::uint64_t held_tasks = 0;
  TaskSet chosen{TaskSet{job.terms.tasks}.take(tasks)};
  const std::uint64_t all = chosen.size();
  for (const TaskRange hold : job.terms.held) {
    for (const TaskRange range : chosen.take(hold)) {
      held_tasks += range.size();
      held.push_back(range.size() == 1 ? std::to_string(range.first)
                                       : fmt::format("{}-{}", range.first, range.last));
    }
  }
  if (job.counts.waiting == 0) {
    return {};
  }
  if (held_tasks > 0) {
    constexpr std::size_t most_listed = 5;
    return held_tasks == all           ? ", on hold"
           : held.size() > most_listed ? ", some on hold"
                                       : fmt::format(", on hold: {}", fmt::join(held, ","));
  }
  const double start = job.submitted + job.terms.not_before.value();
  return job.terms.not_before > Duration{} && start > live::wall_clock()
             ? fmt::format(", not before {:%m-%d %H:%M}",
                           fmt::localtime(static_cast<std::time_t>(start)))
             : "";
}

std::string share_in_time(const Counts& counts) {
  const auto judged = static_cast<double>(counts.completed + counts.expired);
  return judged > 0
             ? fmt::format("{:.1f}%",
                           100 * static_cast<double>(counts.completed - counts.late) / judged)
             : "";
}

std::optional<int> exit_code_of(const TaskRecord& record) {
  if (!is_final(record.state)) {
    return std::nullopt;
  }
  switch (const Ending& ending = record.ending; ending.kind) {
    case Ending::Kind::exited:
      return ending.code;
    case Ending::Kind::signalled:
      return 128 + ending.code;
    case Ending::Kind::timed_out:
      return 124;
    case Ending::Kind::launch_failed:
      return ending.code != 0 ? std::optional{ending.code} : std::nullopt;
    default:
      return std::nullopt;
  }
}

Json to_json(const JobInfo& job, const TaskRecord& record, std::uint32_t task) {
  const std::optional<int> exit_code = exit_code_of(record);
  const auto measured = [&](auto value) {
    return record.usage.wall > Duration{} ? Json(value) : Json{};
  };
  return {
      {"id", label_of(job, {task, task})},
      {"job", static_cast<std::uint64_t>(job.id)},
      {"task", job.is_array ? Json(task) : Json{}},
      {"user", valid_utf8(job.user)},
      {"name", valid_utf8(job.terms.name)},
      {"class", valid_utf8(job.class_name)},
      {"state", to_text(record.state)},
      {"exit_code", exit_code ? Json(*exit_code) : Json{}},
      {"resource", text_or_null(record.resource)},
      {"attempts", record.tries.starts},
      {"late", record.late},
      {"paused", record.paused},
      {"held", record.state == TaskState::waiting && is_held(job.terms, task)},
      {"priority", job.terms.priority},
      {"cost", record.tries.cost},
      {"budget", job.terms.budget < no_budget ? Json(job.terms.budget) : Json{}},
      {"max_running", job.terms.max_running > 0 ? Json(job.terms.max_running) : Json{}},
      {"not_before", job.terms.not_before > Duration{}
                         ? Json(job.submitted + job.terms.not_before.value())
                         : Json{}},
      {"paused_for",
       record.paused_for == JobId{} ? Json{} : Json(static_cast<std::uint64_t>(record.paused_for))},
      {"error", text_or_null(describe_ending(record))},
      {"submitted", job.submitted},
      {"started", record.started > 0 ? Json(record.started) : Json{}},
      {"ended", record.ended > 0 ? Json(record.ended) : Json{}},
      {"run_time", measured(record.usage.wall.value())},
      {"queue_time", measured(record.usage.queued.value())},
      {"paused_time", measured(record.usage.paused.value())},
      {"cpu_time", measured(record.usage.cpu.value())},
      {"peak_memory", measured(record.usage.peak_memory.value())}};
}

Json task_json(const Selected& selected, const TaskRecord& record, std::uint32_t task) {
  const JobInfo& job = selected.job;
  Json json = to_json(job, record, task);
  json.update(to_json(is_final(record.state) ? EndForecast{} : job.forecast,
                      job.terms.requirements.needs, selected.heard));
  return json;
}

Json to_json(const Counts& counts) {
  return {
      {"waiting", counts.waiting}, {"running", counts.running},     {"completed", counts.completed},
      {"failed", counts.failed},   {"cancelled", counts.cancelled}, {"expired", counts.expired},
      {"late", counts.late}};
}

}  // namespace gridq
