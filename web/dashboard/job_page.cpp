#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "client/descriptions.hpp"
#include "client/forecasts.hpp"
#include "client/job_search.hpp"
#include "client/outcomes.hpp"
#include "client/reasons.hpp"
#include "web/dashboard/job_rows.hpp"
#include "web/dashboard/pages.hpp"

namespace gridq::web {
namespace {

constexpr std::uint32_t tasks_listed = 50;
constexpr std::uint32_t log_tail = 64'000;
/// To find one task's line, the broker reads those of all.
constexpr std::uint64_t most_tasks_with_lines = 10'000;

/// Without a choice, an array with failures shows those.
std::string chosen_state(const Visit& visit, const Selected& selected) {
  if (!visit.field("state").empty()) {
    return visit.field("state");
  }
  return selected.tasks == all_tasks && selected.job.counts.failed > 0 ? "failed" : "all";
}

void add_state_links(Body& body, const Visit& visit, const Selected& selected) {
  const Counts& counts = selected.job.counts;
  std::vector<Cell> links;
  for (const auto& [state, count] : {std::pair{"all", counts.total()},
                                     {"failed", counts.failed},
                                     {"running", counts.running},
                                     {"paused", counts.paused},
                                     {"waiting", counts.waiting},
                                     {"completed", counts.completed},
                                     {"late", counts.late},
                                     {"cancelled", counts.cancelled},
                                     {"expired", counts.expired}}) {
    if (count > 0) {
      const bool is_here = selected.tasks == all_tasks && chosen_state(visit, selected) == state;
      links.push_back({fmt::format("{} {}", state, count),
                       visit.link("/jobs/" + label_of(selected.job.id), {{"state", state}}),
                       is_here ? Cell::Tone::here : Cell::Tone::plain});
    }
  }
  add_links(body, "states", links);
}

void add_tasks(Body& body, Client& client, const Visit& visit, const Selected& selected) {
  const JobInfo& job = selected.job;
  const std::string state = chosen_state(visit, selected);
  gridq::Page page{.target = selected.target(),
                   .states = state == "all" ? JobMarks{} : parse_states(state),
                   .limit = tasks_listed};
  const std::uint32_t from = parse_number<std::uint32_t>(visit.field("from")).value_or(0);
  page.target.tasks.first = std::clamp(from, selected.tasks.first, selected.tasks.last);
  const auto found = client.ask<Records>(page);
  const bool has_lines = visit.may_see_private() && job.counts.total() <= most_tasks_with_lines;
  List list{.title = "Tasks",
            .headings = {"Task", "State", "~Ending", "Line", "Resource", ">Attempts", ">Ran"},
            .empty = "There are none in this state.",
            .style = "jobs"};
  for (const TaskRecord& record : found.records) {
    const bool names_line = has_lines && record.state == TaskState::failed;
    list.rows.push_back(
        {job_link(visit, label_of(job, record.tasks)),
         state_cell(record),
         short_cell(describe_ending(record), 240),
         short_cell(names_line
                        ? client.ask<Description>(Describe{{job.id, record.tasks.first}}).line
                        : ""),
         {record.resource},
         {record.tries.starts > 0 ? std::to_string(record.tries.starts) : ""},
         {record.usage.wall > Duration{} ? gridq::to_text(record.usage.wall) : ""}});
  }
  const std::string path = "/jobs/" + selected.label();
  if (from > 0) {
    list.links.push_back({"First tasks", visit.link(path, {{"state", state}})});
  }
  if (found.more) {
    list.links.push_back({fmt::format("There are more than these {}.", tasks_listed)});
    list.links.push_back(
        {"Next tasks",
         visit.link(path, {{"state", state},
                           {"from", std::to_string(found.records.back().tasks.last + 1)}})});
  }
  add_list(body, list);
}

void add_attempts(Body& body, const Visit& visit, const std::string& label,
                  const TaskRecord& record) {
  const std::vector<std::vector<std::string>> rows = attempt_rows(record);
  List list{.title = "Attempts", .headings = rows.front(), .empty = "It has not started."};
  list.headings[0] = "Attempt";
  list.headings[1] = "~Ending";
  for (auto texts = rows.begin() + 1; texts != rows.end(); ++texts) {
    std::vector<Cell>& row = list.rows.emplace_back();
    for (const std::string& text : *texts) {
      row.push_back({text});
    }
    if (visit.may_see_private() && rows.size() > 2) {
      row[0].href = visit.link("/jobs/" + label, {{"attempt", row[0].text}});
    }
  }
  add_list(body, list);
}

void add_logs(Body& body, Client& client, const Visit& visit, const std::string& label,
              TaskId task) {
  const std::uint32_t attempt = parse_number<std::uint32_t>(visit.field("attempt")).value_or(0);
  const auto output = client.ask<Output>(Read{.task = task, .only = attempt, .tail = log_tail});
  for (const auto& [name, text] : {std::pair{"stderr", &output.err}, {"stdout", &output.out}}) {
    const std::string title = attempt > 0 ? fmt::format("{} of attempt {}", name, attempt) : name;
    if (text->empty()) {
      body.note(fmt::format("Nothing has come on {}.", title));
      continue;
    }
    add_block(body, "log",
              {{"title", title},
               {"text", valid_utf8(*text)},
               {"note", text->size() < log_tail
                            ? ""
                            : fmt::format("This is its end; `gridq logs {}` prints all.", label)}});
  }
}

void add_facts(Body& body, const Facts& facts) {
  nlohmann::json pairs = nlohmann::json::array();
  for (const auto& [name, value] : facts) {
    pairs.push_back({name, valid_utf8(value)});
  }
  add_block(body, "facts", pairs);
}

}  // namespace

void job_page(Client& client, const Visit& visit, const std::string& id, Body& body) {
  const std::vector<Selected> named =
      Selection{.words = {id}, .all_users = true, .forecasts = true}.resolve(client);
  if (named.empty()) {
    throw InputError(fmt::format("there is no job {}", printable(id)));
  }
  const Selected& selected = named.front();
  const JobInfo& job = selected.job;
  const TaskId task = task_to_show(client, selected);
  const auto description = client.ask<Description>(Describe{task});
  const auto why = client.ask<Explanation>(Explain{task});
  const std::string label = label_of(job, why.record.tasks);
  if (const std::vector<std::string> sentences =
          forecast_sentences(job.forecast, job.terms.requirements.needs);
      !sentences.empty()) {
    const std::string text = fmt::format("{}", fmt::join(sentences, " "));
    job.forecast.at_risk ? body.alarm(text) : body.lead(text);
  }
  if (job.is_array) {
    add_state_links(body, visit, selected);
  }
  if (job.is_array && selected.tasks.size() > 1) {
    add_tasks(body, client, visit, selected);
  }
  body.heading(fmt::format("{} {}", label, state_and_cause(why)));
  Facts facts = visit.may_see_private() ? private_facts(description) : Facts{};
  std::ranges::move(public_facts(job), std::back_inserter(facts));
  if (const std::vector<std::string> details = details_of(why); !details.empty()) {
    facts.emplace_back("Placement", fmt::format("{}", fmt::join(details, " ")));
  }
  add_facts(body, facts);
  add_attempts(body, visit, label, description.record);
  if (visit.may_see_private()) {
    add_logs(body, client, visit, label, task);
  } else {
    body.note(
        "Its command and its output are private. They show under the address that `gridq "
        "dashboard` printed.");
  }
}

}  // namespace gridq::web
