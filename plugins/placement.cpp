// A library's placement policy, as the broker sees one.
#include <fmt/core.h>

#include "broker/placement/least_outstanding.hpp"
#include "plugins/plugged.hpp"

namespace gridq::plugins {
namespace {

constexpr std::string_view placement_stand_in = "least-outstanding";

policy::Resource resource_of(const ResourceView& resource) {
  return {.index = resource.index,
          .name = resource.name,
          .cores = resource.capacity.cores,
          .gpus = resource.capacity.gpus,
          .memory_bytes = resource.capacity.memory.value(),
          .tags = resource.capacity.tags,
          .bytes_per_second = resource.rate.value(),
          .outstanding = resource.outstanding};
}

class PluggedPlacement final : public Placement {
 public:
  PluggedPlacement(const std::shared_ptr<const Plugged>& plugged, const PlacementContext& context)
      : classes_(context.settings.classes),
        policy_(plugged->new_placement(context)),
        guard_(plugged, context.settings.name, placement_stand_in),
        stand_in_(context) {}

  Decision place(const Applicant& task, Candidates candidates, Time now) override {
    Decision decision;
    if (!guard_.attempt([&] { decision = ask(task, candidates, now); })) {
      decision = stand_in_.place(task, candidates, now);
      std::get<Choice>(decision).stand_in = placement_stand_in;
    }
    return decision;
  }

  void on_placed(const Placed& /*attempt*/) override { ++outstanding_; }

  void on_ended(const Placed& attempt, const Result* result, Time now) override {
    --outstanding_;
    const policy::Outcome outcome{.succeeded = result != nullptr && result->ending.succeeded(),
                                  .late = now > attempt.job->deadline,
                                  .response = (now - attempt.sent).value(),
                                  .service = result != nullptr ? result->usage.service.value() : 0};
    guard_.attempt([&] {
      policy_->on_ended(job_of(*attempt.job), resource_of(*attempt.resource), outcome,
                        now.seconds());
    });
  }

  std::string remark() const override { return guard_.remark(); }

 private:
  policy::Job job_of(const JobView& job) const {
    return {.id = static_cast<std::uint64_t>(job.id),
            .name = job.terms.name,
            .class_name = classes_[job.terms.job_class].name,
            .cpus = job.needs().cpus,
            .gpus = job.needs().gpus,
            .memory_bytes = job.needs().memory.value(),
            .input_bytes = job.terms.input_size.value(),
            .submitted = job.submitted.seconds(),
            .deadline = job.deadline.seconds()};
  }

  Decision ask(const Applicant& task, Candidates candidates, Time now) {
    resources_.resize(candidates.size());
    offered_.resize(candidates.size());
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      resources_[i] = resource_of(*candidates[i]);
      offered_[i] = &resources_[i];
    }
    const policy::Decision answer =
        policy_->place(job_of(task.job()), task.tasks(), offered_, now.seconds());
    if (answer.resource == nullptr) {
      return checked_hold(Time{answer.until}, now);
    }
    const auto chosen = std::ranges::find(offered_, answer.resource);
    if (chosen == offered_.end()) {
      throw std::out_of_range("it chose a resource that is none of the candidates");
    }
    return Choice{.resource = candidates[static_cast<std::size_t>(chosen - offered_.begin())]};
  }

  Hold checked_hold(Time until, Time now) const {
    const bool is_later = until > now;  // Never true of nan.
    if (!is_later) {
      throw std::out_of_range(fmt::format(
          "it chose no resource, and held the job until {}, which is not after now ({})",
          until.seconds(), now.seconds()));
    }
    if (until == never && outstanding_ == 0) {
      throw std::out_of_range("it held a job for ever, with no task outstanding to wake it");
    }
    return {until};
  }

  Classes classes_;
  std::unique_ptr<policy::Placement> policy_;
  Guard guard_;
  LeastOutstanding stand_in_;
  std::uint64_t outstanding_ = 0;
  std::vector<policy::Resource> resources_;
  std::vector<const policy::Resource*> offered_;
};

}  // namespace

std::unique_ptr<Placement> adapt_placement(const std::shared_ptr<const Plugged>& plugged,
                                           const PlacementContext& context) {
  return std::make_unique<PluggedPlacement>(plugged, context);
}

}  // namespace gridq::plugins
