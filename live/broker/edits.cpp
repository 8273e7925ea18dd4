#include "live/broker/edits.hpp"

#include <algorithm>

namespace gridq::live {

JobTerms edited(JobTerms terms, const ChangeJobs& edit, Duration age) {
  using Field = ChangeJobs::Field;
  const JobTerms& wanted = edit.terms;
  Requirements& requirements = terms.requirements;
  for (const Field field : edit.fields) {
    switch (field) {
      case Field::deadline:
        terms.deadline = age + wanted.deadline;
        break;
      case Field::expire:
        terms.expire = age + wanted.expire;
        break;
      case Field::not_before:
        terms.not_before = wanted.not_before > Duration{} ? age + wanted.not_before : Duration{};
        break;
      case Field::priority:
        terms.priority = wanted.priority;
        break;
      case Field::time_limit:
        terms.time_limit = wanted.time_limit;
        break;
      case Field::max_running:
        terms.max_running = wanted.max_running;
        break;
      case Field::cpus:
        requirements.needs.cpus = wanted.requirements.needs.cpus;
        break;
      case Field::memory:
        requirements.needs.memory = wanted.requirements.needs.memory;
        break;
      case Field::gpus:
        requirements.needs.gpus = wanted.requirements.needs.gpus;
        requirements.needs.gpu_share = wanted.requirements.needs.gpu_share;
        break;
      case Field::tags:
        // That one comes from the job's image, which stays.
        std::erase_if(requirements.tags, [](const auto& tag) { return tag != container_tag; });
        std::ranges::copy(wanted.requirements.tags, std::back_inserter(requirements.tags));
        break;
      case Field::budget:
        terms.budget = wanted.budget;
        break;
      case Field::front:
        terms.front = wanted.front;
        break;
    }
  }
  return terms;
}

void follow_edits(Command& command, const JobTerms& ordered, const JobTerms& present) {
  if (present.user.empty()) {
    return;  // A replica's terms, or those of version 0.1, have no time limit.
  }
  command.time_limit = present.time_limit;

  const std::string before = '=' + std::to_string(ordered.requirements.needs.cpus);
  const std::string after = '=' + std::to_string(present.requirements.needs.cpus);
  if (before == after || std::ranges::count(command.environment, "GRIDQ_THREADS" + before) == 0) {
    return;
  }
  for (std::string& variable : command.environment) {
    const std::string name = variable.substr(0, variable.find('='));
    if ((name.ends_with("_THREADS") || name == "GOMAXPROCS") && variable == name + before) {
      variable = name + after;
    }
  }
}

void keep_edits(Order& order, const JobTerms& present) {
  JobTerms& terms = order.terms;
  follow_edits(order.command, terms, present);
  terms.requirements = present.requirements;
  terms.priority = present.priority;
  terms.budget = present.budget;
  terms.max_running = present.max_running;
  terms.held.clear();
  terms.not_before = {};
}

}  // namespace gridq::live
