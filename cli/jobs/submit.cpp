#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "cli/jobs/awaiting.hpp"
#include "cli/jobs/job_flags.hpp"
#include "cli/verbs.hpp"
#include "client/forecasts.hpp"
#include "client/job_options.hpp"
#include "live/system/machine.hpp"

namespace gridq::cli {
namespace {

struct SubmitOptions {
  JobOptions job;
  bool wait = false;
  bool json = false;
};

nlohmann::ordered_json submission_json(const Submitted& submitted) {
  const Accepted& accepted = submitted.accepted;
  nlohmann::ordered_json json{{"id", nullptr}, {"job", nullptr}, {"tasks", submitted.tasks}};
  if (accepted.job != JobId{}) {
    json.update(
        {{"id", label_of(accepted.job)}, {"job", static_cast<std::uint64_t>(accepted.job)}});
  }
  json.update(to_json(accepted.forecast, submitted.needs, live::wall_clock()));
  json["warnings"] = nlohmann::ordered_json::array();
  for (const std::string& warning : accepted.warnings) {
    json["warnings"].push_back(valid_utf8(warning));
  }
  return json;
}

ExitCode submit_and_tell(const SubmitOptions& options) {
  const bool is_trial = options.job.dry_run;
  if (is_trial && options.wait) {
    throw InputError("--dry-run submits nothing, so there is nothing to --wait for");
  }
  const Submitted submitted = submit(options.job);
  const JobId job = submitted.accepted.job;
  nlohmann::ordered_json json = submission_json(submitted);
  if (!options.json && !is_trial) {
    fmt::print("{}\n", label_of(job));
    std::fflush(stdout);
  }
  // Without a deadline, a warning or the progress bar says as much.
  const EndForecast& forecast = submitted.accepted.forecast;
  const bool is_news = is_trial || forecast.time_left < forever ||
                       (!options.wait && forecast.basis < EndForecast::Basis::stuck);
  if (is_news && !options.json && !options.job.quiet) {
    for (const std::string& sentence : forecast_sentences(forecast, submitted.needs)) {
      fmt::print(is_trial ? stdout : stderr, "{}\n", sentence);
    }
  }
  const Telling telling{options.job.quiet, options.json ? &json : nullptr};
  const ExitCode code = options.wait ? see_through(*submitted.client, job, submitted.home, telling)
                                     : ExitCode::success;
  if (options.json) {
    fmt::print("{}\n", json.dump(2));
  }
  return code;
}

}  // namespace

Action declare_submit(Flags& flags) {
  auto options = std::make_shared<SubmitOptions>();
  declare(flags, options->job);
  flags.flag("--wait", options->wait, "Wait for it; Ctrl-C then cancels it");
  flags.flag("--dry-run", options->job.dry_run, "Print its forecast, and submit nothing");
  flags.flag("--json", options->json, "Print its id and forecast, and with --wait its outcome");
  flags.flag("-q,--quiet", options->job.quiet, "Print only its id");
  return [options] { return submit_and_tell(*options); };
}

}  // namespace gridq::cli
