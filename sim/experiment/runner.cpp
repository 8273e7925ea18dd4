#include "sim/experiment/runner.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/progress_bar.hpp"
#include "sim/child_runs.hpp"
#include "sim/experiment/history_file.hpp"
#include "sim/experiment/learned_files.hpp"
#include "sim/experiment/on_grid.hpp"
#include "sim/experiment/recorder.hpp"
#include "sim/experiment/report_page.hpp"
#include "sim/run.hpp"

namespace gridq::sim {

std::vector<RunResult> Runner::results(std::size_t first, std::size_t count) const {
  std::vector<RunResult> results(count);
  std::vector<std::size_t> lacking;
  const bool resumes =
      out_ != nullptr && options_.save_learned.empty() && options_.save_history.empty();
  for (std::size_t run = first; run < first + count; ++run) {
    if (std::optional<RunResult> result = resumes ? out_->finished(run) : std::nullopt) {
      results[run - first] = std::move(*result);
    } else {
      lacking.push_back(run);
    }
  }
  if (lacking.size() < count) {
    fmt::print(stderr, "{} of {} runs are already done\n", count - lacking.size(), count);
  }
  std::vector<RunResult> made =
      options_.on_grid && !lacking.empty() ? make_on_grid(lacking) : make_here(lacking);
  for (std::size_t i = 0; i < made.size(); ++i) {
    results[lacking[i] - first] = std::move(made[i]);
  }
  return results;
}

std::map<std::size_t, std::string> Runner::make_twins(const std::vector<std::size_t>& runs) const {
  std::vector<std::size_t> twinned;
  std::ranges::copy_if(runs, std::back_inserter(twinned), [&](std::size_t run) {
    return out_ != nullptr && run % experiment_.seeds() == 0 &&
           run / experiment_.seeds() < most_variants_drawn &&
           has_learners(experiment_.variant_of(run).scenario);
  });
  if (twinned.empty()) {
    return {};
  }
  const auto make = [&](std::size_t index, const Child& child) {
    const Variant& variant = experiment_.variant_of(twinned[index]);
    const Scenario scenario = with_learning_off(variant.scenario);
    LearningCurves curves{scenario.config};
    Run::in_this_process(scenario, variant.loaded.policies, experiment_.seed_of(twinned[index]),
                         curves)
        .play([&](double share) { child.report_progress(share); });
    child.finish(curves.as_twin());
  };
  ProgressBar bar;
  std::vector<std::string> made =
      run_in_children(twinned.size(), options_.parallel, make,
                      [&](double share) { bar.show(share, "of the runs with learning off"); });
  std::map<std::size_t, std::string> twins;
  for (std::size_t i = 0; i < made.size(); ++i) {
    twins[twinned[i]] = std::move(made[i]);
  }
  return twins;
}

std::vector<RunResult> Runner::make_here(const std::vector<std::size_t>& runs) const {
  std::map<std::size_t, std::string> twins = make_twins(runs);
  std::optional<HistoryFile> history;
  if (!options_.save_history.empty()) {
    history.emplace(options_.save_history);
  }
  const auto make = [&](std::size_t index, const Child& child) {
    const std::size_t number = runs[index];
    const Variant& variant = experiment_.variant_of(number);
    std::optional<Recorder> recorder;
    if (out_ != nullptr) {
      recorder.emplace(variant.scenario.config, out_->begin(number));
    }
    Observer nobody;
    Observer& observer = recorder ? *recorder : nobody;
    if (history) {
      observer.on_history = [&](const HistoryRecord& record) { history->add(record); };
    }
    Run& run = Run::in_this_process(variant.scenario, variant.loaded.policies,
                                    experiment_.seed_of(number), observer);
    const RunResult result = run.play([&](double share) { child.report_progress(share); });
    if (!options_.save_learned.empty()) {
      write_learned(run.learned(), options_.save_learned);
    }
    if (history) {
      history->flush();
    }
    if (recorder) {
      out_->finish(number, result, recorder->finish(twins[number]));
    }
    child.finish(to_json(result).dump());
  };
  ProgressBar bar;
  const std::string caption = fmt::format("of {} runs", runs.size());
  std::vector<RunResult> results;
  for (const std::string& result : run_in_children(
           runs.size(), options_.parallel, make, [&](double share) { bar.show(share, caption); })) {
    results.push_back(run_result_from(nlohmann::ordered_json::parse(result)));
  }
  return results;
}

std::vector<RunResult> Runner::make_on_grid(const std::vector<std::size_t>& runs) const {
  const int exit_code = run_on_grid(options_, runs);
  std::vector<RunResult> results;
  for (const std::size_t run : runs) {
    if (std::optional<RunResult> result = out_->finished(run)) {
      results.push_back(std::move(*result));
    }
  }
  if (results.size() < runs.size()) {
    throw RunFailed(fmt::format(
        "{} of {} runs did not come back from the grid; {}, and give the command again",
        runs.size() - results.size(), runs.size(),
        exit_code != 0 ? "see `gridq logs last`"
                       : "let its resources share this folder and have the same gridq-sim"));
  }
  return results;
}

}  // namespace gridq::sim
