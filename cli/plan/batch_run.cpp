#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "cli/plan/batch_flags.hpp"
#include "cli/plan/verbs.hpp"
#include "web/reports/batch.hpp"

namespace gridq::cli {
namespace {

using Json = nlohmann::ordered_json;

Json booking_json(const batch::Agenda& agenda, const batch::Booking& booking) {
  return {{"node", agenda.slots[booking.slot].node},
          {"start", booking.start.value()},
          {"end", booking.end.value()}};
}

std::string run_json(const batch::Agenda& agenda, const batch::Plan& plan, const batch::Run& run) {
  Json json{{"method", to_text(plan.method)},
            {"makespan", run.makespan.value()},
            {"predicted_makespan", plan.makespan().value()},
            {"completed", run.count(TaskState::completed)},
            {"failed", run.count(TaskState::failed)},
            {"cancelled", run.count(TaskState::cancelled) + run.count(TaskState::expired)},
            {"skipped", run.count(TaskState::waiting)}};
  for (const batch::Booking& planned : plan.by_task()) {
    const batch::Outcome& outcome = run.outcomes[planned.task];
    const std::optional<batch::Booking>& ran = outcome.ran;
    json["tasks"].push_back(
        {{"id", agenda.entries[planned.task].id},
         {"job", outcome.job ? Json(static_cast<std::uint64_t>(*outcome.job)) : Json{}},
         {"state", state_text(outcome)},
         {"error", outcome.error.empty() ? Json{} : Json(outcome.error)},
         {"moves", outcome.moves},
         {"predicted_time",
          agenda.batch.tasks[planned.task].times[ran.value_or(planned).slot].value()},
         {"actual_time", ran ? Json((ran->end - ran->start).value()) : Json{}},
         {"planned", booking_json(agenda, planned)},
         {"actual", ran ? booking_json(agenda, *ran) : Json{}}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

ExitCode exit_code_of_run(const batch::Run& run) {
  if (run.interrupted) {
    return ExitCode::interrupted;
  }
  if (run.count(TaskState::failed) > 0) {
    return ExitCode::failed;
  }
  return run.count(TaskState::completed) == run.outcomes.size() ? ExitCode::success
                                                                : ExitCode::cancelled;
}

ExitCode plan_and_run(const batch::Request& request) {
  const batch::Prepared prepared = plan_request(request, batch::Purpose::run);
  const auto& [agenda, plan, client] = prepared;
  request.make_out_folder();
  const batch::Run run = run_batch(request, prepared);
  fmt::print("{}", request.json ? run_json(agenda, plan, run) : run_text(agenda, plan, run));
  if (!request.out.empty()) {
    request.write("run.json", run_json(agenda, plan, run));
    request.write("run.html", run_page(agenda, plan, run, request.file));
    fmt::print(stderr, "Wrote run.json and run.html in {}.\n", printable(request.out));
  }
  return exit_code_of_run(run);
}

}  // namespace

Action declare_batch_run(Flags& flags) {
  auto request = std::make_shared<batch::Request>();
  declare(flags, *request);
  JobOptions& job = request->job;
  flags.option("--class", "NAME", job.order.class_name, "The jobs' class in the grid's config");
  flags.quantity("--memory", "SIZE", job.memory, "Memory to set aside for each task");
  flags.integer("--retries", job.order.terms.retries, 0U, 1000U,
                "Run a failed task again up to N times (0)");
  flags.option("--cwd", "DIR", job.cwd, "In place of the present folder");
  flags.option("--env", "NAME[=VALUE]", job.variables, "Pass on or set a variable");
  flags.flag("--scratch", job.scratch, "Run each task in an empty private folder, on any resource");
  return [request] { return plan_and_run(*request); };
}

}  // namespace gridq::cli
