#include "broker/broker.hpp"

namespace gridq {

void Broker::measure(Job& job, std::uint32_t task) {
  locate(job, task);
  if (job.sizes_differ && std::exchange(job.measured, task) != task) {
    const std::optional<Bytes> size = files_.data_size({job.view.id, task});
    job.sizes_differ = size.has_value();
    job.view.data_size = size.value_or(job.view.data_size);
  }
}

void Broker::note_cut_short(const Attempt& attempt, TaskState state) const {
  if (history_ != nullptr && attempt.started && !attempt.job->view.needs().is_replica()) {
    history_->add_cut_short(history_of(attempt, state));
  }
}

HistoryRecord Broker::history_of(const Attempt& attempt, TaskState state) const {
  const Job& job = *attempt.job;
  const JobView& view = job.view;
  const Capacity& node = attempt.resource->advertised;
  const Choice& choice = attempt.choice;
  const std::string_view placement =
      choice.stand_in.empty() ? settings().policy.placement : choice.stand_in;
  return {.task = attempt.id.task,
          .name = view.terms.name,
          .type = view.terms.type,
          .class_name = settings().classes[view.terms.job_class].name,
          .needs = attempt.placed.job->needs(),
          .tags = job.view.terms.requirements.tags,
          // Inputs that an earlier job makes cannot be measured at the submission.
          .data_size =
              attempt.placed.data_size > Bytes{} ? attempt.placed.data_size : attempt.sent_size,
          .sent_size = attempt.sent_size,
          .output_size = attempt.result ? attempt.result->output_size : Bytes{},
          .deadline = view.deadline - view.submitted,
          .blocked = job.blocked,
          .response = now() - view.submitted,
          .state = state,
          .usage = attempt.result ? attempt.result->usage : Usage{attempt.placed.ran_until(now())},
          .resource = attempt.resource->family(),
          .node_memory = node.memory,
          .node_processors = node.processors > 0 ? node.processors : node.cores,
          .node_cores = node.cores,
          .placement = std::string{attempt.inherited ? "" : placement},
          .loads = choice.loads,
          .user = view.terms.user,
          .time_limit = view.terms.time_limit,
          .after = job.view.terms.after,
          .no_pause = view.terms.no_pause,
          .cost = attempt.cost.value_or(0),
          .budget = view.terms.budget};
}

}  // namespace gridq
