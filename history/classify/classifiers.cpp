#include "history/classify/classifiers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.hpp"

namespace gridq::classify {
namespace {

using models::Mlp;
using models::Rows;
using models::Svm;

constexpr std::string_view first_line = "gridq-classifiers 1";
constexpr std::size_t fewest_examples = 40;

// bench/history.py gives scikit-learn the same settings.
constexpr std::size_t hidden_units = 32;
constexpr Mlp::Training mlp_training{.epochs = 100, .batch = 32, .rate = 0.003, .decay = 0.001};
constexpr double svm_cost = 10;

}  // namespace

std::optional<std::string> objection_to(std::span<const Example> examples) {
  if (examples.size() < fewest_examples) {
    return fmt::format(
        "too little history: the classifiers need {} jobs that {} placed, and have {}",
        fewest_examples, teacher, examples.size());
  }
  const std::string& first = examples.front().resource;
  if (std::ranges::all_of(examples, [&](const Example& one) { return one.resource == first; })) {
    return fmt::format("too little history: {} has only ever chosen {}", teacher, printable(first));
  }
  if (const std::size_t count = resources_in(examples).size(); count > most_resources) {
    return fmt::format("the classifiers choose among {} resources at most, and the history has {}",
                       most_resources, count);
  }
  return std::nullopt;
}

Classifiers Classifiers::fit(std::span<const Example> examples, Random& random) {
  Encoding encoding{examples};
  const std::size_t classes = encoding.resources().size();
  Rows inputs{encoding.width()};
  Rows targets{classes, examples.size()};
  std::vector<std::size_t> labels;
  for (const Example& example : examples) {
    labels.push_back(*encoding.label_of(example.resource));
    targets[inputs.size()][labels.back()] = 1;
    inputs.add(encoding.row(example.submission));
  }
  Mlp mlp{{inputs.width(), hidden_units, classes}, Mlp::Output::classes, random};
  mlp.train(inputs, targets, mlp_training, random);
  Svm svm{inputs, labels, classes, {svm_cost, 1 / static_cast<double>(inputs.width())}};
  return {std::move(encoding), std::move(mlp), std::move(svm)};
}

std::vector<double> Classifiers::scores(Model model, const Submission& submission) const {
  Rows input{encoding_.width()};
  input.add(encoding_.row(submission));
  if (model == Model::svm) {
    return svm_.votes(input[0]);
  }
  const Rows output = mlp_.evaluate(input);
  return {output[0].begin(), output[0].end()};
}

std::string Classifiers::save() const {
  return fmt::format("{}\n{}\n{}\n{}\n", first_line, encoding_.save(), mlp_.save(), svm_.save());
}

Classifiers Classifiers::load(std::string_view text) {
  const std::vector<std::string_view> lines = split_lines(text);
  if (lines.size() != 4 || lines[0] != first_line) {
    throw InputError("the classifiers are damaged, or of a later gridq; train them again");
  }
  Classifiers loaded{Encoding::load(lines[1]), Mlp::load(lines[2]), Svm::load(lines[3])};
  const std::pair shape{loaded.encoding_.width(), loaded.encoding_.resources().size()};
  if (shape != std::pair{loaded.mlp_.widths().front(), loaded.mlp_.widths().back()} ||
      shape != std::pair{loaded.svm_.inputs(), loaded.svm_.classes()}) {
    throw InputError("the classifiers do not fit their inputs; train them again");
  }
  return loaded;
}

}  // namespace gridq::classify
