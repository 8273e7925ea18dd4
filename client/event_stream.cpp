#include "client/event_stream.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "client/forecasts.hpp"
#include "client/outcomes.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

void add_task_fields(const Event& event, const JobInfo& job, nlohmann::ordered_json& json) {
  using Value = nlohmann::ordered_json;
  const TaskRecord record{.state = TaskState::failed, .ending = event.ending};
  const std::optional<int> code = exit_code_of(record);
  const std::string error = describe_ending(record);
  json.update({{"id", label_of(job, event.tasks)},
               {"task", job.is_array ? Value(event.tasks.first) : Value{}},
               {"tasks", event.tasks.size()},
               {"state", to_text(event.state)},
               {"attempt", event.attempt},
               {"resource", event.resource.empty() ? Value{} : Value(valid_utf8(event.resource))},
               {"exit_code", code ? Value(*code) : Value{}},
               {"error", error.empty() ? Value{} : Value(valid_utf8(error))},
               {"late", event.late}});
}

/// `job` is null if it is no longer kept.
nlohmann::ordered_json event_json(const Event& event, const JobInfo* job) {
  using Value = nlohmann::ordered_json;
  constexpr std::array kinds{"submitted", "started", "requeued",    "task_ended",
                             "job_ended", "at_risk", "resource_up", "resource_down"};
  Value json{{"seq", event.number},
             {"time", event.time},
             {"event", kinds.at(static_cast<std::size_t>(event.kind))}};
  if (event.job == JobId{}) {
    json["resource"] = valid_utf8(event.resource);
    return json;
  }
  json.update({{"id", label_of(event.job)},
               {"job", static_cast<std::uint64_t>(event.job)},
               {"name", job != nullptr ? Value(valid_utf8(job->terms.name)) : Value{}},
               {"user", job != nullptr ? Value(valid_utf8(job->user)) : Value{}}});
  const JobInfo unknown{.id = event.job, .is_array = event.tasks.last > 0};
  const JobInfo& info = job != nullptr ? *job : unknown;
  if (event.kind == Event::Kind::submitted) {
    json.update({{"state", "waiting"}, {"tasks", info.counts.total()}});
  } else if (event.kind == Event::Kind::ended) {
    json.update({{"state", to_text(event.state)},
                 {"late", event.late},
                 {"summary", describe(info.counts)},
                 {"counts", to_json(info.counts)}});
  } else if (event.kind == Event::Kind::at_risk) {
    json.update(to_json(info.forecast, info.terms.requirements.needs, live::wall_clock()));
    json["at_risk"] = true;
  } else {
    add_task_fields(event, info, json);
  }
  return json;
}

std::optional<std::uint64_t> read_cursor(const std::string& file) {
  if (file.empty() || !std::filesystem::exists(file)) {
    return std::nullopt;
  }
  const std::string text = read_file(file, Bytes{1'000'000});
  const auto number = parse_number<std::uint64_t>(trim(text));
  if (!number && !trim(text).empty()) {
    throw InputError(Origin{file}, "this is no cursor, which holds the number of one event");
  }
  return number;
}

}  // namespace

void EventStream::print(Client& client) const {
  const std::optional<std::uint64_t> known = after ? after : read_cursor(cursor);
  ReadEvents request{.after = known.value_or(0), .from_now = !known && !once};
  for (bool more = true; more;) {
    const auto page = client.ask<EventPage>(request);
    if (page.missed) {
      const nlohmann::ordered_json gap{
          {"seq", page.events.empty() ? page.last : page.events.front().number - 1},
          {"time", live::wall_clock()},
          {"event", "gap"}};
      fmt::print("{}\n", gap.dump());
    }
    for (const Event& event : page.events) {
      const auto found = std::ranges::lower_bound(page.jobs, event.job, {}, &JobInfo::id);
      const JobInfo* const job =
          found != page.jobs.end() && found->id == event.job ? &*found : nullptr;
      if (all_users || job == nullptr || job->user == client.access().name) {
        fmt::print("{}\n", event_json(event, job).dump());
      }
    }
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write the events");
    }
    if (!cursor.empty()) {
      write_file(cursor, fmt::format("{}\n", page.last));
    }
    more = !once || !page.events.empty();
    request = {.after = page.last, .follow = !once};
  }
}

}  // namespace gridq
