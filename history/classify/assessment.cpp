#include "history/classify/assessment.hpp"

#include <algorithm>
#include <map>

namespace gridq::classify {
namespace {

std::string commonest_label(std::span<const Example> examples) {
  std::map<std::string, std::size_t> counts;
  for (const Example& example : examples) {
    ++counts[example.resource];
  }
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

Marks marks_of(const Classifiers& classifiers, Model model, std::span<const Example> examples) {
  std::vector<std::string> answers;
  for (const Example& example : examples) {
    const std::vector<double> scores = classifiers.scores(model, example.submission);
    const auto best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
    answers.push_back(classifiers.encoding().resources()[best]);
  }
  return classify::marks_of(answers, examples);
}

}  // namespace

Marks marks_of(std::span<const std::string> answers, std::span<const Example> examples) {
  struct Count {
    double right = 0;
    double answered = 0;
    double both = 0;
  };
  std::map<std::string_view, Count> counts;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    counts[examples[i].resource].right += 1;
    counts[answers[i]].answered += 1;
    counts[answers[i]].both += answers[i] == examples[i].resource ? 1 : 0;
  }
  std::erase_if(counts, [](const auto& entry) { return entry.second.right == 0; });
  const auto all = static_cast<double>(examples.size());
  const auto labels = static_cast<double>(counts.size());
  Marks marks;
  for (const auto& [resource, count] : counts) {
    marks.accuracy += count.both / all;
    marks.sensitivity += count.both / count.right / labels;
    marks.specificity +=
        (1 - (count.answered - count.both) / std::max(all - count.right, 1.0)) / labels;
  }
  return marks;
}

Assessment fit_and_assess(std::vector<Example> examples, std::uint64_t seed) {
  Random random{seed, "classifiers"};
  std::vector<Example> held_out;
  for (std::size_t left = examples.size() / 4; left > 0; --left) {
    std::swap(examples[random.below(examples.size())], examples.back());
    held_out.push_back(std::move(examples.back()));
    examples.pop_back();
  }
  Classifiers classifiers = Classifiers::fit(examples, random);
  const Marks majority =
      marks_of(std::vector(held_out.size(), commonest_label(examples)), held_out);
  const Marks mlp = marks_of(classifiers, Model::mlp, held_out);
  const Marks svm = marks_of(classifiers, Model::svm, held_out);
  return {std::move(examples), std::move(held_out), std::move(classifiers), majority, mlp, svm};
}

}  // namespace gridq::classify
