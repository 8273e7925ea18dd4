#include "history/models/svm.hpp"

#include <fmt/format.h>
#include <libsvm/svm.h>

#include <algorithm>

#include "history/models/words.hpp"

namespace gridq::models {
namespace {

std::vector<svm_node> nodes_of(std::span<const double> row) {
  std::vector<svm_node> nodes;
  nodes.reserve(row.size() + 1);
  for (const double value : row) {
    nodes.push_back({static_cast<int>(nodes.size()) + 1, value});
  }
  nodes.push_back({-1, 0});
  return nodes;
}

svm_parameter parameters_for(const Svm::Training& training) {
  return {.svm_type = C_SVC,
          .kernel_type = RBF,
          .gamma = training.gamma,
          .cache_size = 50,
          .eps = 1e-3,
          .C = training.cost,
          .shrinking = 1};
}

std::size_t duels_among(std::size_t classes) { return classes * (classes - 1) / 2; }

}  // namespace

/// Rows as LIBSVM takes them.
struct NodeRows {
  explicit NodeRows(const Rows& rows) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      starts.push_back(nodes.emplace_back(nodes_of(rows[row])).data());
    }
  }

  std::vector<std::vector<svm_node>> nodes;
  std::vector<svm_node*> starts;
};

/// The numbers of a trained model. LIBSVM itself saves only to files, and with eight digits.
struct SvmNumbers {
  std::size_t classes = 0;
  double gamma = 0;
  /// The classes that had samples, and how many of the vectors are of each.
  std::vector<int> labels;
  std::vector<int> counts;
  std::vector<double> offsets;
  Rows vectors{1};
  /// For each of a class's opponents, one for every vector.
  std::vector<double> coefficients;
};

namespace {

SvmNumbers numbers_of(const svm_model& trained, const Rows& inputs, std::size_t classes) {
  const auto labels = static_cast<std::size_t>(trained.nr_class);
  const auto vectors = static_cast<std::size_t>(trained.l);
  SvmNumbers numbers{.classes = classes,
                     .gamma = trained.param.gamma,
                     .labels = {trained.label, trained.label + labels},
                     .counts = {trained.nSV, trained.nSV + labels},
                     .offsets = {trained.rho, trained.rho + duels_among(labels)},
                     .vectors = Rows{inputs.width()}};
  for (const int from_one : std::span{trained.sv_indices, vectors}) {
    numbers.vectors.add(inputs[static_cast<std::size_t>(from_one) - 1]);
  }
  for (const double* const row : std::span{trained.sv_coef, labels - 1}) {
    numbers.coefficients.insert(numbers.coefficients.end(), row, row + vectors);
  }
  return numbers;
}

}  // namespace

struct Svm::Model {
  explicit Model(SvmNumbers given) : numbers(std::move(given)), vectors(numbers.vectors) {
    for (std::size_t row = 0; row + 1 < numbers.labels.size(); ++row) {
      coefficients.push_back(numbers.coefficients.data() + row * numbers.vectors.size());
    }
    view = {.param = parameters_for({.gamma = numbers.gamma}),
            .nr_class = static_cast<int>(numbers.labels.size()),
            .l = static_cast<int>(numbers.vectors.size()),
            .SV = vectors.starts.data(),
            .sv_coef = coefficients.data(),
            .rho = numbers.offsets.data(),
            .label = numbers.labels.data(),
            .nSV = numbers.counts.data()};
  }

  SvmNumbers numbers;
  NodeRows vectors;
  std::vector<double*> coefficients;
  /// It points into the others.
  svm_model view{};
};

Svm::Svm(const Rows& inputs, std::span<const std::size_t> labels, std::size_t classes,
         const Training& training) {
  GRIDQ_CHECK(!inputs.empty() && labels.size() == inputs.size());
  GRIDQ_CHECK(std::ranges::max(labels) < classes);
  NodeRows rows{inputs};
  std::vector<double> targets(labels.begin(), labels.end());
  const svm_problem problem{static_cast<int>(inputs.size()), targets.data(), rows.starts.data()};
  const svm_parameter parameters = parameters_for(training);
  GRIDQ_CHECK(svm_check_parameter(&problem, &parameters) == nullptr);
  svm_set_print_string_function([](const char* /*progress*/) {});
  const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
  const std::unique_ptr<svm_model, decltype(destroy)> trained{svm_train(&problem, &parameters)};
  model_ = std::make_shared<Model>(numbers_of(*trained, inputs, classes));
}

std::size_t Svm::inputs() const { return model_->numbers.vectors.width(); }
std::size_t Svm::classes() const { return model_->numbers.classes; }

std::vector<double> Svm::votes(std::span<const double> input) const {
  GRIDQ_CHECK(input.size() == inputs());
  const std::vector<int>& labels = model_->numbers.labels;
  std::vector<double> margins(duels_among(labels.size()));
  svm_predict_values(&model_->view, nodes_of(input).data(), margins.data());
  std::vector<double> votes(classes());
  // Half a vote puts a class that had samples above one that had none.
  for (const int label : labels) {
    votes[static_cast<std::size_t>(label)] = 0.5;
  }
  auto margin = margins.begin();
  for (auto one = labels.begin(); one != labels.end(); ++one) {
    for (auto other = std::next(one); other != labels.end(); ++other) {
      votes[static_cast<std::size_t>(*margin++ > 0 ? *one : *other)] += 1;
    }
  }
  return votes;
}

std::string Svm::save() const {
  const SvmNumbers& numbers = model_->numbers;
  return fmt::format("{} {} {} {} {} {} {} {} {}", inputs(), classes(), numbers.gamma,
                     numbers.labels.size(), fmt::join(numbers.labels, " "),
                     fmt::join(numbers.counts, " "), fmt::join(numbers.offsets, " "),
                     fmt::join(numbers.vectors.values(), " "),
                     fmt::join(numbers.coefficients, " "));
}

Svm Svm::load(std::string_view text) {
  constexpr std::size_t most_inputs = 100'000;
  constexpr std::size_t most_classes = 1000;
  constexpr std::size_t most_vectors_of_a_class = 1'000'000;
  Words words{text};
  SvmNumbers numbers{.vectors = Rows{words.count(1, most_inputs)}};
  numbers.classes = words.count(1, most_classes);
  numbers.gamma = words.number();
  numbers.labels.resize(words.count(1, numbers.classes));
  for (int& label : numbers.labels) {
    label = static_cast<int>(words.count(0, numbers.classes - 1));
  }
  std::size_t vectors = 0;
  numbers.counts.resize(numbers.labels.size());
  for (int& count : numbers.counts) {
    count = static_cast<int>(words.count(0, most_vectors_of_a_class));
    vectors += static_cast<std::size_t>(count);
  }
  numbers.offsets = words.numbers(duels_among(numbers.labels.size()));
  while (numbers.vectors.size() < vectors) {
    numbers.vectors.add(words.numbers(numbers.vectors.width()));
  }
  numbers.coefficients = words.numbers((numbers.labels.size() - 1) * vectors);
  words.expect_end();
  return Svm{std::make_shared<Model>(std::move(numbers))};
}

}  // namespace gridq::models
