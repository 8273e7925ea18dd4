#include <gmock/gmock.h>

#include <algorithm>

#include "history/classify/assessment.hpp"
#include "tests/support/input_errors.hpp"

namespace gridq::classify {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Optional;

/// Jobs that went to the least loaded of three resources.
std::vector<Example> taught(std::size_t count) {
  Random random{1};
  std::vector<Example> examples(count);
  for (auto& [job, resource] : examples) {
    job = {.name = random.chance(0.5) ? "zip \xff\n" : "", .data_size = Bytes{random.below(1000)}};
    job.loads = {{"a", random.uniform()}, {"b", random.uniform()}, {"c", random.uniform()}};
    resource = std::ranges::min(job.loads, {}, &NodeLoad::load).resource;
  }
  return examples;
}

TEST(Svm, SeparatesExclusiveOrAndVotesForNoClassWithoutSamples) {
  models::Rows inputs{2};
  inputs.add({-1, -1});
  inputs.add({1, 1});
  inputs.add({-1, 1});
  inputs.add({1, -1});
  const models::Svm svm{inputs, std::vector<std::size_t>{2, 2, 0, 0}, 3, {.cost = 10}};
  EXPECT_THAT(svm.votes(std::vector{0.9, 1.1}), ElementsAre(0.5, 0, 1.5));
  EXPECT_THAT(svm.votes(std::vector{-0.9, 1.1}), ElementsAre(1.5, 0, 0.5));
}

TEST(Classifiers, TheirMarksMatchAHandCount) {
  const std::vector<Example> truth{{{}, "a"}, {{}, "a"}, {{}, "a"}, {{}, "b"}};
  // a: 2 of 3 found and no false alarm. b: its 1 found, and 1 false alarm in 3.
  EXPECT_THAT(marks_of(std::vector<std::string>{"a", "a", "b", "b"}, truth),
              FieldsAre(DoubleEq(0.75), DoubleEq(5.0 / 6), DoubleEq(5.0 / 6)));
}

TEST(Classifiers, BothLearnTheLeastLoadedResource) {
  const Assessment found = fit_and_assess(taught(200), 1);
  EXPECT_EQ(found.held_out.size(), 50);
  EXPECT_LT(found.majority.accuracy, 0.5);
  EXPECT_GT(found.mlp.accuracy, 0.8);
  EXPECT_GT(found.svm.accuracy, 0.8);
}

TEST(Classifiers, LearnNothingFromWhatIsKnownOnlyAfterwards) {
  Random random{2};
  std::vector<Example> examples;
  for (int i = 0; i < 200; ++i) {
    const auto node = static_cast<std::uint32_t>(random.below(4));
    examples.push_back(
        *example_in({.data_size = Bytes{random.below(1000)},
                     .usage = {.wall = Duration{1.0 + node}, .mean_memory = Bytes{node}},
                     .resource = std::to_string(node),
                     .node_memory = Bytes{node},
                     .node_processors = node,
                     .node_cores = node,
                     .placement = "least-load"}));
  }
  const Assessment found = fit_and_assess(examples, 1);
  EXPECT_LT(found.mlp.accuracy, 0.45);
  EXPECT_LT(found.svm.accuracy, 0.45);
}

TEST(Classifiers, TakeOnlyRealChoicesOfLeastLoadAndEnoughOfThem) {
  EXPECT_FALSE(example_in({.placement = "smart"}));
  EXPECT_FALSE(example_in({.placement = "least-load", .loads = {{"only", 0}}}));
  EXPECT_THAT(objection_to(taught(39)), Optional(HasSubstr("need 40")));
  EXPECT_EQ(objection_to(taught(40)), std::nullopt);
  EXPECT_THAT(objection_to(std::vector<Example>(50, {{}, "a"})), Optional(HasSubstr("only ever")));
}

TEST(Classifiers, LoadExactlyWhatWasSavedAndRefuseAnyPartOfIt) {
  Random random{3};
  const std::vector<Example> examples = taught(40);
  const Classifiers fitted = Classifiers::fit(examples, random);
  const std::string text = fitted.save();
  const Classifiers loaded = Classifiers::load(text);
  for (const Example& example : examples) {
    for (const Model model : {Model::mlp, Model::svm}) {
      EXPECT_EQ(loaded.scores(model, example.submission), fitted.scores(model, example.submission));
    }
  }
  for (std::size_t size = 0; size + 40 < text.size(); size += 499) {
    EXPECT_NE(testing::refusal_of([&] { Classifiers::load(text.substr(0, size)); }), "accepted");
  }
}

}  // namespace
}  // namespace gridq::classify
