#include "web/reports/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text_table.hpp"
#include "base/units.hpp"
#include "client/outcomes.hpp"
#include "web/page.hpp"

namespace gridq::batch {
namespace {

using gridq::to_text;

std::string table_text(const web::Table& rows) {
  std::vector<std::string> headings = rows.headings;
  for (std::string& heading : headings) {
    std::ranges::transform(heading, heading.begin(), [](unsigned char letter) {
      return static_cast<char>(std::toupper(letter));
    });
  }
  TextTable table{std::move(headings)};
  for (const std::vector<std::string>& row : rows.rows) {
    table.add(row);
  }
  return table.text();
}

/// In seconds throughout, so that a column can be added up by eye.
std::string seconds(Duration time) {
  return fmt::format("{:.{}f}s", time.value(), time < Duration{100} ? 2 : 1);
}

std::string gap_text(const Plan& plan) { return fmt::format("{:.2f}%", 100 * plan.gap()); }

web::Table plan_table(const Agenda& agenda, const Plan& plan) {
  const std::vector<std::string> slots = agenda.slot_names();
  web::Table table{{"task", "node", ">start", ">end"}};
  for (const Booking& booking : plan.schedule) {
    table.rows.push_back({agenda.entries[booking.task].id, slots[booking.slot],
                          seconds(booking.start), seconds(booking.end)});
  }
  return table;
}

Schedule as_it_ran(const Run& run) {
  Schedule schedule;
  for (const Outcome& outcome : run.outcomes) {
    if (outcome.ran) {
      schedule.push_back(*outcome.ran);
    }
  }
  return schedule;
}

/// Each prediction is the one for the node on which the task did run.
web::Table run_table(const Agenda& agenda, const Plan& plan, const Run& run) {
  web::Table table{{"task", ">job", "state", "planned on", "ran on", ">predicted", ">actual"}};
  for (const Booking& planned : plan.schedule) {
    const Outcome& outcome = run.outcomes[planned.task];
    const std::optional<Booking>& ran = outcome.ran;
    table.rows.push_back(
        {agenda.entries[planned.task].id, outcome.job ? label_of(*outcome.job) : "",
         state_text(outcome), agenda.slots[planned.slot].node,
         ran ? agenda.slots[ran->slot].node : "",
         seconds(agenda.batch.tasks[planned.task].times[ran.value_or(planned).slot]),
         ran ? seconds(ran->end - ran->start) : ""});
  }
  return table;
}

std::string totals(const Run& run) {
  Counts counts;
  for (const Outcome& outcome : run.outcomes) {
    counts.add(outcome.state, 1);
  }
  const std::uint64_t skipped = std::exchange(counts.waiting, 0);
  const std::string ended = describe(counts);
  return skipped == 0 ? ended
                      : fmt::format("{}{}{} skipped", ended, ended.empty() ? "" : ", ", skipped);
}

/// Colours tell the chains apart if there are few, or else the kinds of job if those are, or else
/// only neighbours. With a run, its failures are marked.
web::Gantt gantt_of(const Agenda& agenda, const Schedule& schedule, const Run* run = nullptr) {
  constexpr std::size_t most_colours = 10;
  const auto kinds_by = [&](const auto& name_of) {
    std::map<std::string, std::size_t> kinds;
    for (const Entry& entry : agenda.entries) {
      kinds.emplace(name_of(entry), kinds.size());
    }
    return kinds;
  };
  std::function<std::string(const Entry&)> kind_of = [](const Entry& entry) {
    return entry.chain.empty() ? "task" : entry.chain;
  };
  if (const std::size_t chains = kinds_by(kind_of).size(); chains == 1 || chains > most_colours) {
    kind_of = [](const Entry& entry) { return entry.job_name(); };
  }
  const std::map<std::string, std::size_t> kinds = kinds_by(kind_of);
  const bool has_legend = kinds.size() <= most_colours;
  std::vector<std::string> names(std::min(kinds.size(), most_colours));
  for (auto kind = kinds.begin(); has_legend && kind != kinds.end(); ++kind) {
    names[kind->second] = kind->first;
  }
  web::Gantt gantt{agenda.slot_names(), std::move(names)};
  for (const Booking& booking : schedule) {
    const Entry& entry = agenda.entries[booking.task];
    gantt.add({booking.slot, Time{} + booking.start, Time{} + booking.end,
               kinds.at(kind_of(entry)) % most_colours, entry.id,
               run != nullptr && run->outcomes[booking.task].state == TaskState::failed});
  }
  return gantt;
}

std::string failures_of(const Agenda& agenda, const Run& run) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> named;
  for (std::size_t task = 0; task < run.outcomes.size() && named.size() < most_named; ++task) {
    if (const Outcome& outcome = run.outcomes[task]; outcome.state == TaskState::failed) {
      named.push_back(agenda.entries[task].id +
                      (outcome.error.empty() ? "" : " (" + outcome.error + ")"));
    }
  }
  const std::size_t unnamed = run.count(TaskState::failed) - named.size();
  return named.empty() ? ""
                       : fmt::format("Failed: {}{}.", fmt::join(named, ", "),
                                     unnamed > 0 ? fmt::format(" and {} more", unnamed) : "");
}

web::Chart busy_chart(const Agenda& agenda, const Run& run) {
  const std::vector<std::string> nodes = agenda.nodes();
  web::Series predicted{"Predicted", std::vector<double>(nodes.size())};
  web::Series actual{"Actual", std::vector<double>(nodes.size())};
  for (const Booking& ran : as_it_ran(run)) {
    const auto node = static_cast<std::size_t>(
        std::ranges::find(nodes, agenda.slots[ran.slot].node) - nodes.begin());
    predicted.y[node] += agenda.batch.tasks[ran.task].times[ran.slot].value();
    actual.y[node] += (ran.end - ran.start).value();
  }
  return {.kind = web::Chart::Kind::bars,
          .title = "Time of the tasks that each node ran",
          .y_label = "seconds",
          .categories = nodes,
          .series = {predicted, actual},
          .wide = true};
}

}  // namespace

std::string state_text(const Outcome& outcome) {
  return std::string{outcome.state == TaskState::waiting ? "skipped"
                                                         : gridq::to_text(outcome.state)};
}

std::string plan_text(const Agenda& agenda, const Plan& plan) {
  return fmt::format("{}\n{} ends after {}. No plan ends before {}: a gap of {}.\n",
                     table_text(plan_table(agenda, plan)), to_text(plan.method),
                     seconds(plan.makespan()), seconds(plan.bound), gap_text(plan));
}

std::string plan_page(const Agenda& agenda, const Plan& plan, const std::string& source) {
  web::Page page{"Batch plan", fmt::format("{}, by {}", source, to_text(plan.method))};
  page.body.figures({{to_text(plan.makespan()), "makespan"},
                     {to_text(plan.bound), "lower bound"},
                     {gap_text(plan), "gap"},
                     {std::to_string(agenda.entries.size()), "tasks"}});
  page.body.gantt("Plan", gantt_of(agenda, plan.schedule));
  page.body.table(plan_table(agenda, plan));
  return page.html();
}

std::string run_text(const Agenda& agenda, const Plan& plan, const Run& run) {
  return fmt::format("{}\n{} in {}; {} predicted {}.\n", table_text(run_table(agenda, plan, run)),
                     totals(run), seconds(run.makespan), to_text(plan.method),
                     seconds(plan.makespan()));
}

std::string run_page(const Agenda& agenda, const Plan& plan, const Run& run,
                     const std::string& source) {
  web::Page page{"Batch run",
                 fmt::format("{}, by {}: {}", source, to_text(plan.method), totals(run))};
  if (const std::string failures = failures_of(agenda, run); !failures.empty()) {
    page.body.alarm(failures);
  }
  page.body.figures({{to_text(run.makespan), "actual makespan"},
                     {to_text(plan.makespan()), "predicted makespan"},
                     {std::to_string(agenda.entries.size()), "tasks"}});
  std::vector<web::Mark> marks;
  marks.reserve(run.incidents.size());
  for (const auto& [at, what] : run.incidents) {
    marks.push_back({what, at.value(), at.value()});
  }
  web::Gantt predicted = gantt_of(agenda, plan.schedule);
  web::Gantt actual = gantt_of(agenda, as_it_ran(run), &run);
  predicted.reach(actual.busy().latest());
  actual.reach(predicted.busy().latest());
  page.body.gantt("Predicted", predicted);
  page.body.gantt("Actual", actual, marks);
  page.body.chart(busy_chart(agenda, run));
  page.body.table(run_table(agenda, plan, run));
  return page.html();
}

}  // namespace gridq::batch
