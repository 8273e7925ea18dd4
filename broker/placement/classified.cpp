#include "broker/placement/classified.hpp"

#include <fmt/core.h>

#include "broker/placement/cheapest.hpp"

namespace gridq {

bool Classified::knows(Candidates candidates) {
  if (!classifiers_) {
    return false;
  }
  const auto stranger = std::ranges::find_if(candidates, [&](const ResourceView* resource) {
    return !classifiers_->encoding().label_of(resource->name);
  });
  stranger_ = stranger == candidates.end() ? "" : (*stranger)->name;
  return stranger_.empty();
}

Decision Classified::place(const Applicant& task, Candidates candidates, Time now) {
  const Candidates free = teacher_.with_room(task, candidates);
  if (free.empty()) {
    return Hold{.reason = Hold::Reason::no_room};
  }
  if (!knows(candidates)) {
    fit_if_ready();
  }
  const JobView& job = task.job();
  classify::Submission submission{job.terms.name, job.terms.type, job.data_size, job.needs().cpus,
                                  teacher_.loads(job, candidates, now)};
  if (knows(candidates)) {
    return Choice{.resource = &favourite(submission, free)};
  }
  auto choice = std::get<Choice>(teacher_.place(task, candidates, now));
  choice.stand_in = classify::teacher;
  if (submission.loads.size() > 1) {
    note({std::move(submission), choice.resource->name});
  }
  return choice;
}

const ResourceView& Classified::favourite(const classify::Submission& submission,
                                          Candidates candidates) {
  const std::vector<double> scores = classifiers_->scores(model_, submission);
  return cheapest(candidates, random_, [&](const ResourceView& resource) {
    return std::pair{-scores[*classifiers_->encoding().label_of(resource.name)],
                     busyness(resource)};
  });
}

void Classified::note(classify::Example example) {
  if (examples_.size() == 2 * enough_examples) {
    examples_.erase(examples_.begin(), examples_.begin() + enough_examples);
  }
  examples_.push_back(std::move(example));
}

void Classified::fit_if_ready() {
  if (examples_.size() < enough_examples) {
    return;
  }
  if (!classify::objection_to(examples_)) {
    classifiers_ = classify::Classifiers::fit(examples_, random_);
  }
  examples_.clear();
}

void Classified::recall(const HistoryRecord& record) {
  teacher_.recall(record);
  // A model that has never seen a load would send all like jobs to one resource.
  if (auto example = classify::example_in(record); example && !record.loads.empty()) {
    note(std::move(*example));
  }
}

void Classified::adopt(std::string_view classifiers) {
  classifiers_ = classify::Classifiers::load(classifiers);
  examples_.clear();
  stranger_.clear();
}

std::string Classified::remark() const {
  if (classifiers_ ? stranger_.empty() : examples_.size() >= enough_examples) {
    return {};
  }
  return fmt::format(
      "{}, so it places as {} until `gridq history train` or {} more jobs",
      classifiers_ ? "the classifier does not know " + stranger_ : "too little history",
      classify::teacher, enough_examples - std::min(examples_.size(), enough_examples));
}

}  // namespace gridq
