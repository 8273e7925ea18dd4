#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/forecasts.hpp"
#include "client/outcomes.hpp"
#include "client/reasons.hpp"

namespace gridq::cli {
namespace {

using Json = nlohmann::ordered_json;

struct WhyOptions {
  Selection selection;
  bool json = false;
};

void print_text(const Selected& selected, const Explanation& explanation) {
  if (selected.job.is_array && selected.tasks == all_tasks) {
    fmt::print("Job {}: {}\n", selected.label(), describe(selected.job.counts));
  }
  fmt::print("{} {}\n", label_of(selected.job, explanation.record.tasks),
             state_and_cause(explanation));
  for (const std::string& detail : details_of(explanation)) {
    fmt::print("  {}\n", detail);
  }
  for (const std::string& sentence :
       forecast_sentences(selected.job.forecast, selected.job.terms.requirements.needs)) {
    fmt::print("  {}\n", sentence);
  }
}

Json as_json(const Selected& selected, const Explanation& explanation) {
  const auto& [record, reason] = explanation;
  const Rationale& rationale = record.rationale;
  const bool contested = !rationale.runner_up.empty();
  Json json = task_json(selected, record, record.tasks.first);
  json["reason"] = reason.empty() ? Json{} : Json(valid_utf8(reason));
  json["placement"] =
      record.resource.empty()
          ? Json{}
          : Json{{"candidates", rationale.candidates},
                 {"service", rationale.service.value()},
                 {"wait", rationale.wait.value()},
                 {"run", rationale.service.value()},
                 {"price", rationale.price.value()},
                 {"risk", rationale.risk.value()},
                 {"learned", rationale.learned},
                 {"runner_up", contested ? Json(valid_utf8(rationale.runner_up)) : Json{}},
                 {"runner_up_response",
                  contested ? Json(rationale.runner_up_response.value()) : Json{}}};
  return json;
}

ExitCode why(const WhyOptions& options) {
  const auto client = options.selection.grid.connect();
  Json all = Json::array();
  for (const Selected& one : options.selection.resolve(*client)) {
    const Explanation explanation = ask_why(*client, one);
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
  options->selection.forecasts = true;
  declare(flags, options->selection, "last");
  flags.flag("--json", options->json, "Print an array with an object for each job");
  return [options] { return why(*options); };
}

}  // namespace gridq::cli
