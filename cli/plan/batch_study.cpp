#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <memory>

#include "base/progress_bar.hpp"
#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "cli/plan/verbs.hpp"
#include "planner/batch/search.hpp"
#include "planner/batch/study.hpp"
#include "planner/formats/batch/readers.hpp"
#include "planner/solver/optimise.hpp"

namespace gridq::cli {
namespace {

/// No time is among them, so that a study gives the same figures on any machine.
constexpr batch::Limits study_limits{.gap = 1e-3, .nodes = 200};

std::vector<Duration> parse_sigmas(std::string_view list) {
  constexpr std::size_t most_sigmas = 100;
  std::vector<Duration> sigmas;
  for (const std::string_view sigma : split(list, ',')) {
    sigmas.push_back(batch::parse_time(sigma));
  }
  if (sigmas.size() > most_sigmas) {
    throw InputError(fmt::format("give at most {} values", most_sigmas));
  }
  return sigmas;
}

std::string study_json(const batch::Study& study, const std::vector<batch::StudyRow>& rows) {
  nlohmann::ordered_json json{
      {"tasks", study.tasks}, {"speeds", study.speeds}, {"runs", study.runs}, {"seed", study.seed}};
  for (const batch::StudyRow& row : rows) {
    json["rows"].push_back({{"sigma", row.sigma.value()},
                            {"method", to_text(row.method)},
                            {"makespan", row.makespan.value()},
                            {"bound", row.bound.value()},
                            {"imbalance", row.imbalance.value()},
                            {"ratio", row.ratio}});
  }
  return json.dump(2) + '\n';
}

std::string study_text(const std::vector<batch::StudyRow>& rows) {
  TextTable table{{">sigma", "method", ">makespan", ">bound", ">ratio", ">imbalance"}};
  const auto seconds = [](Duration time) { return fmt::format("{:.1f}s", time.value()); };
  for (const batch::StudyRow& row : rows) {
    table.add({fmt::format("{}s", row.sigma.value()), std::string{to_text(row.method)},
               seconds(row.makespan), seconds(row.bound), fmt::format("{:.3f}", row.ratio),
               seconds(row.imbalance)});
  }
  return table.text();
}

std::vector<batch::StudyRow> run_showing_progress(const batch::Study& study) {
  ProgressBar bar;
  std::size_t run = 0;
  return batch::run_study(study, [&](const batch::Batch& tasks) {
    ++run;
    bar.show(static_cast<double>(run) / static_cast<double>(study.runs),
             fmt::format("run {} of {}", run, study.runs));
    return batch::optimise(tasks, batch::search(tasks, study_limits.gap), study_limits).schedule;
  });
}

}  // namespace

Action declare_batch_study(Flags& flags) {
  struct Options {
    batch::Study study;
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  batch::Study& study = options->study;
  flags.integer<std::size_t>("--tasks", study.tasks, 1, batch::most_batch_tasks,
                             "In each batch, of 1 to 1200 s at speed 1 (30)");
  flags.option("--speeds", "A,B,...", "Of the nodes (1.6351,2.9753,0.8506)",
               [&study](const std::string& list) { study.speeds = batch::parse_speeds(list); });
  flags.option("--sigma", "A,B,...",
               "Standard deviations of the predictions' error, in seconds (0,100,200,300,500)",
               [&study](const std::string& list) { study.sigmas = parse_sigmas(list); });
  flags.integer<std::size_t>("--runs", study.runs, 1, 1'000'000, "Batches to average over (1000)");
  flags.integer<std::uint64_t>("--seed", study.seed, 0, UINT64_MAX, "Of the batches (1)");
  flags.flag("--json", options->json, "Print JSON");
  return [options] {
    const std::vector<batch::StudyRow> rows = run_showing_progress(options->study);
    fmt::print("{}", options->json ? study_json(options->study, rows) : study_text(rows));
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
