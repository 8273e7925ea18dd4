#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/text_table.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"
#include "client/history.hpp"
#include "history/classify/assessment.hpp"
#include "history/csv.hpp"
#include "history/prediction/run_times.hpp"

namespace gridq::cli {
namespace {

/// An SVM's training time grows with the square of the examples.
constexpr std::size_t most_examples = 5000;
constexpr std::size_t fewest_jobs_shown = 5;

struct TrainOptions {
  GridChoice grid;
  std::string file;
  std::string samples;
  std::uint64_t seed = 1;
  bool dry_run = false;
  bool json = false;
};

struct NamedCurve {
  std::string name;
  std::string resource;
  std::size_t jobs = 0;
  prediction::Curve curve;
};

struct Trained {
  std::optional<classify::Assessment> assessment;
  /// Why there is none.
  std::string objection;
  std::vector<NamedCurve> curves;
};

std::vector<NamedCurve> curves_in(const std::vector<HistoryRecord>& records) {
  std::map<std::pair<std::string, std::string>, std::vector<prediction::Sample>> samples;
  for (const HistoryRecord& record : records) {
    if (record.state == TaskState::completed) {
      samples[{record.name, record.resource}].push_back(
          {record.data_size, prediction::service_in(record.usage)});
    }
  }
  std::vector<NamedCurve> curves;
  for (const auto& [key, own] : samples) {
    if (own.size() >= fewest_jobs_shown) {
      curves.push_back({key.first, key.second, own.size(), prediction::Curve{own}});
    }
  }
  return curves;
}

Trained train_on(const std::vector<HistoryRecord>& records, std::uint64_t seed) {
  std::vector<classify::Example> examples;
  for (auto next = records.rbegin(); next != records.rend() && examples.size() < most_examples;
       ++next) {
    if (std::optional<classify::Example> example = classify::example_in(*next)) {
      examples.push_back(std::move(*example));
    }
  }
  Trained trained{.curves = curves_in(records)};
  if (std::optional<std::string> objection = classify::objection_to(examples)) {
    trained.objection = std::move(*objection);
  } else {
    trained.assessment = classify::fit_and_assess(std::move(examples), seed);
  }
  return trained;
}

std::string samples_csv(const classify::Assessment& assessment) {
  const classify::Encoding& encoding = assessment.classifiers.encoding();
  std::string text = "set,label";
  for (const std::string& heading : encoding.headings()) {
    text += ',' + csv_cell(valid_utf8(heading));
  }
  for (const auto& [set, examples] :
       {std::pair{"training", &assessment.training}, std::pair{"held_out", &assessment.held_out}}) {
    for (const classify::Example& example : *examples) {
      text += fmt::format("\n{},{},{}", set, csv_cell(valid_utf8(example.resource)),
                          fmt::join(encoding.row(example.submission), ","));
    }
  }
  return text + '\n';
}

std::vector<std::pair<std::string, classify::Marks>> marks_by_model(
    const classify::Assessment& assessment) {
  return {{"mlp", assessment.mlp}, {"svm", assessment.svm}, {"majority", assessment.majority}};
}

void print_trained_json(const Trained& trained) {
  nlohmann::ordered_json classifiers;
  if (const auto& assessment = trained.assessment) {
    classifiers = {{"training", assessment->training.size()},
                   {"held_out", assessment->held_out.size()}};
    for (const auto& [model, marks] : marks_by_model(*assessment)) {
      classifiers[model] = {{"accuracy", marks.accuracy},
                            {"sensitivity", marks.sensitivity},
                            {"specificity", marks.specificity}};
    }
  }
  nlohmann::ordered_json run_times = nlohmann::ordered_json::array();
  for (const auto& [name, resource, jobs, curve] : trained.curves) {
    run_times.push_back({{"name", valid_utf8(name)},
                         {"resource", valid_utf8(resource)},
                         {"jobs", jobs},
                         {"degree", curve.degree()},
                         {"r_squared", curve.r_squared()},
                         {"spread", curve.spread().value()}});
  }
  fmt::print("{}\n", nlohmann::ordered_json{{"classifiers", std::move(classifiers)},
                                            {"run_times", std::move(run_times)}}
                         .dump(2));
}

void print_trained_tables(const Trained& trained) {
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  if (const auto& assessment = trained.assessment) {
    TextTable table{{"model", ">accuracy", ">sensitivity", ">specificity"}};
    for (const auto& [model, marks] : marks_by_model(*assessment)) {
      table.add(
          {model, percent(marks.accuracy), percent(marks.sensitivity), percent(marks.specificity)});
    }
    fmt::print("Placement, trained on {} jobs and tested on {} others\n{}\n",
               assessment->training.size(), assessment->held_out.size(), table.text());
  }
  TextTable table{{"name", "resource", ">jobs", ">degree", ">R²", ">spread"}};
  for (const auto& [name, resource, jobs, curve] : trained.curves) {
    table.add({name, resource, std::to_string(jobs), std::to_string(curve.degree()),
               fmt::format("{:.2f}", curve.r_squared()), gridq::to_text(curve.spread())});
  }
  if (table.empty()) {
    fmt::print(
        "No name has {} completed jobs on one resource, so there are no run times to show.\n",
        fewest_jobs_shown);
  } else {
    fmt::print("Run time by input size, each job predicted from the others\n{}", table.text());
  }
}

ExitCode train(const TrainOptions& options) {
  refuse_overwriting("--samples", options.samples, options.file);
  const auto client = options.file.empty() ? options.grid.connect() : nullptr;
  const Trained trained =
      train_on(client ? fetch_history(*client)
                      : parse_history(read_file(options.file, largest_history_file), options.file),
               options.seed);
  options.json ? print_trained_json(trained) : print_trained_tables(trained);
  if (!trained.assessment) {
    fmt::print(stderr, "gridq: {}. Without a classifier, mlp and svm fall back on {}.\n",
               trained.objection, classify::teacher);
    return ExitCode::success;
  }
  if (!options.samples.empty()) {
    write_file(options.samples, samples_csv(*trained.assessment));
  }
  if (client && !options.dry_run) {
    client->ask<Done>(SetClassifiers{trained.assessment->classifiers.save()});
    fmt::print(stderr,
               "The broker has both classifiers; it uses one if placement is mlp or svm.\n");
  }
  return ExitCode::success;
}

}  // namespace

Action declare_history_train(Flags& flags) {
  auto options = std::make_shared<TrainOptions>();
  flags.option("file", "FILE", options->file, "Assess this CSV file, in place of a grid's history");
  flags.flag("--dry-run", options->dry_run, "Leave the broker's classifiers as they are");
  flags.integer<std::uint64_t>("--seed", options->seed, 0, 1ULL << 53U,
                               "For the split and the first weights (1)");
  flags.option("--samples", "FILE", options->samples,
               "Write the classifiers' inputs, labels and split as CSV");
  flags.flag("--json", options->json, "Print the figures as JSON");
  declare(flags, options->grid);
  return [options] { return train(*options); };
}

}  // namespace gridq::cli
