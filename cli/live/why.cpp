#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "agents/text/strings.hpp"
#include "agents/units.hpp"
#include "cli/live/outcomes.hpp"
#include "cli/live/verbs.hpp"

namespace gridq::cli {
namespace {

using Json = nlohmann::ordered_json;

struct WhyOptions {
  Selection selection;
  bool json = false;
};

/// Of several tasks, the first that waits; or else that failed; or else the first.
TaskId telling_task(live::Client& client, const Selected& selected) {
  const TaskState wanted = selected.job.counts.waiting > 0 ? TaskState::waiting : TaskState::failed;
  TaskId task{selected.job.id, selected.ranges().front().first};
  client.each_record({selected.target(), wanted == TaskState::failed},
                     [&](const TaskRecord& record) {
                       task.task = record.state == wanted ? record.tasks.first : task.task;
                       return record.state != wanted;
                     });
  return task;
}

void print_placement(const TaskRecord& record) {
  const Rationale& rationale = record.rationale;
  fmt::print("  It went to {}, {} that could take it.\n", printable(record.resource),
             rationale.candidates > 1 ? fmt::format("one of {} resources", rationale.candidates)
                                      : "the only resource");
  if (rationale.service + rationale.wait == Duration{}) {
    fmt::print("  The policy had no estimate of its time there.\n");
    return;
  }
  fmt::print("  Estimate there: {} of service after {} of waiting. Learned value: {:+.3f}.\n",
             gridq::to_text(rationale.service), gridq::to_text(rationale.wait), rationale.learned);
  if (!rationale.runner_up.empty()) {
    fmt::print("  Best of the others: {}, at {} in all.\n", printable(rationale.runner_up),
               gridq::to_text(rationale.runner_up_response));
  }
}

void print_text(const Selected& selected, const Explanation& explanation) {
  const auto& [record, reason] = explanation;
  if (selected.job.is_array && selected.tasks == all_tasks) {
    fmt::print("Job {}: {}\n", selected.label(), describe(selected.job.counts));
  }
  const std::string ending = describe_ending(record);
  const std::string& cause = reason.empty() ? ending : reason;
  fmt::print("{} {}{}{}{}\n", label_of(selected.job, record.tasks), to_text(record.state),
             record.late ? " late" : "", cause.empty() ? "" : ": ", printable(cause));
  if (!reason.empty() && !ending.empty()) {
    fmt::print("  Its last try ended: {}\n", printable(ending));
  }
  if (!record.resource.empty()) {
    print_placement(record);
  }
}

Json as_json(const Selected& selected, const Explanation& explanation) {
  const auto& [record, reason] = explanation;
  const Rationale& rationale = record.rationale;
  Json json = to_json(selected.job, record, record.tasks.first);
  json["reason"] = reason.empty() ? Json{} : Json(valid_utf8(reason));
  json["placement"] = record.resource.empty()
                          ? Json{}
                          : Json{{"candidates", rationale.candidates},
                                 {"service", rationale.service.value()},
                                 {"wait", rationale.wait.value()},
                                 {"learned", rationale.learned},
                                 {"runner_up", valid_utf8(rationale.runner_up)},
                                 {"runner_up_response", rationale.runner_up_response.value()}};
  return json;
}

ExitCode why(const WhyOptions& options) {
  const auto client = options.selection.grid.connect();
  Json all = Json::array();
  for (const Selected& one : options.selection.resolve(*client)) {
    const auto explanation = client->ask<Explanation>(Explain{telling_task(*client, one)});
    options.json ? all.push_back(as_json(one, explanation)) : print_text(one, explanation);
  }
  if (options.json) {
    fmt::print("{}\n", all.dump(2));
  }
  return ExitCode::success;
}

}  // namespace

Action declare_why(Flags& flags) {
  auto options = std::make_shared<WhyOptions>();
  options->selection.declare(flags, "last");
  flags.flag("--json", options->json, "Print an array with an object for each job");
  return [options] { return why(*options); };
}

}  // namespace gridq::cli
