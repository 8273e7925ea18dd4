// `mlp` and `svm`: the resource that a classifier expects `least-load` to choose. Without one that
// knows all the candidates, `least-load` itself chooses, and its choices become the examples.
#pragma once

#include "broker/placement/least_load.hpp"
#include "history/classify/classifiers.hpp"

namespace gridq {

class Classified final : public Placement {
 public:
  /// With so many new examples it fits a classifier by itself.
  static constexpr std::size_t enough_examples = 500;

  Classified(const PlacementContext& context, classify::Model model)
      : model_(model), random_(Random{context.random}.next()), teacher_(context) {}

  Decision place(const Applicant& task, Candidates candidates, Time now) override;
  DispatchRules rules() const override { return teacher_.rules(); }
  void on_placed(const Placed& attempt) override { teacher_.on_placed(attempt); }
  void on_ended(const Placed& attempt, const Result* result, Time now) override {
    teacher_.on_ended(attempt, result, now);
  }
  void on_load(const ResourceView& resource, const MachineLoad& load, Time now) override {
    teacher_.on_load(resource, load, now);
  }

  void recall(const HistoryRecord& record) override;
  void adopt(std::string_view classifiers) override;
  std::string remark() const override;

 private:
  bool knows(Candidates candidates);
  void note(classify::Example example);
  void fit_if_ready();
  const ResourceView& favourite(const classify::Submission& submission, Candidates candidates);

  classify::Model model_;
  Random random_;
  LeastLoad teacher_;
  std::optional<classify::Classifiers> classifiers_;
  std::vector<classify::Example> examples_;
  /// A candidate for the latest job that the classifiers have never heard of.
  std::string stranger_;
};

}  // namespace gridq
