#include "client/reasons.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "client/outcomes.hpp"

namespace gridq {

Explanation ask_why(Client& client, const Selected& selected) {
  const Counts& counts = selected.job.counts;
  TaskId task{selected.job.id, selected.ranges().front().first};
  if (selected.job.is_array && counts.paused + counts.waiting + counts.failed > 0) {
    const JobMark open = counts.paused > 0 ? JobMark::paused : JobMark::waiting;
    const Page page{.target = selected.target(),
                    .states = bit_of(counts.paused + counts.waiting > 0 ? open : JobMark::failed),
                    .limit = 1};
    // A broker of version 0.1 sends them all.
    client.each_record(page, [&](const TaskRecord& record) {
      task.task = page.wants(record) ? record.tasks.first : task.task;
      return !page.wants(record);
    });
  }
  return client.ask<Explanation>(Explain{task});
}

std::string state_and_cause(const Explanation& explanation) {
  const auto& [record, reason] = explanation;
  const std::string cause = reason.empty() ? describe_ending(record) : reason;
  return fmt::format("{}{}{}{}", to_text(record.state), record.late ? " late" : "",
                     cause.empty() ? "" : ": ", printable(cause));
}

std::vector<std::string> details_of(const Explanation& explanation) {
  const auto& [record, reason] = explanation;
  const Rationale& rationale = record.rationale;
  std::vector<std::string> details;
  if (const std::string ending = describe_ending(record); !reason.empty() && !ending.empty()) {
    details.push_back("Its last try ended: " + printable(ending));
  }
  if (record.tries.cost > 0) {
    details.push_back(fmt::format("This task has cost {}.", money_text(record.tries.cost)));
  }
  if (record.resource.empty()) {
    return details;
  }
  details.push_back(fmt::format("It went to {}, {} that could take it.", printable(record.resource),
                                rationale.candidates > 1
                                    ? fmt::format("one of {} resources", rationale.candidates)
                                    : "the only resource"));
  if (rationale.service + rationale.wait == Duration{}) {
    details.emplace_back("The policy had no estimate of its time there.");
    return details;
  }
  const auto charge = [](Duration time) {
    return gridq::to_text(time < Duration{1e-3} ? Duration{} : time);
  };
  details.push_back(
      fmt::format("Estimate there: wait {}, run {}, price {}, risk {}. Learned value: {:+.3f}.",
                  gridq::to_text(rationale.wait), gridq::to_text(rationale.service),
                  charge(rationale.price), charge(rationale.risk), rationale.learned));
  if (!rationale.runner_up.empty()) {
    details.push_back(fmt::format("Best of the others: {}, at {} in all.",
                                  printable(rationale.runner_up),
                                  gridq::to_text(rationale.runner_up_response)));
  }
  return details;
}

}  // namespace gridq
