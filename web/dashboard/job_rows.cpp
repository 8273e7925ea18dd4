#include "web/dashboard/job_rows.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "client/forecasts.hpp"
#include "client/outcomes.hpp"
#include "client/reasons.hpp"
#include "client/time_text.hpp"

namespace gridq::web {
namespace {

Cell::Tone tone_of(const Counts& counts, bool needs_care) {
  if (counts.failed > 0) {
    return Cell::Tone::bad;
  }
  if (needs_care || counts.late + counts.expired + counts.paused > 0) {
    return Cell::Tone::warn;
  }
  if (counts.running > 0) {
    return Cell::Tone::busy;
  }
  return counts.completed == counts.total() ? Cell::Tone::good : Cell::Tone::plain;
}

}  // namespace

Cell job_link(const Visit& visit, const std::string& label) {
  return {label, visit.link("/jobs/" + label)};
}

Cell state_cell(const JobInfo& job) {
  const EndForecast& forecast = job.forecast;
  std::string text = describe(job.counts);
  if (!job.is_array) {
    // "1 running (1 paused)" is "running (paused)".
    std::erase(text, '1');
    text.erase(0, 1);
    if (const std::size_t bracket = text.find("( "); bracket != std::string::npos) {
      text.erase(bracket + 1, 1);
    }
  }
  if (forecast.at_risk) {
    text += fmt::format(", {}", risk_text(forecast));
  }
  return {
      .text = text,
      .tone = tone_of(job.counts, forecast.at_risk || forecast.basis == EndForecast::Basis::stuck)};
}

Cell state_cell(const TaskRecord& record) {
  Counts counts;
  counts.add(record.state, 1);
  return {.text = fmt::format("{}{}{}", to_text(record.state), record.paused ? " (paused)" : "",
                              record.late ? " late" : ""),
          .tone = tone_of(counts, record.late || record.paused)};
}

Cell cause_cell(Client& client, const Selected& selected) {
  constexpr std::size_t longest_cause = 240;
  // Finding the task to explain can take a huge array seconds; its own page does that.
  if (selected.job.counts.ended() > 10'000) {
    return {};
  }
  const Explanation why = ask_why(client, selected);
  const std::string ending = describe_ending(why.record);
  if (!why.reason.empty()) {
    return short_cell(why.reason, longest_cause);
  }
  if (why.record.resource.empty() || (ending.empty() && selected.job.is_array)) {
    return short_cell(ending, longest_cause);
  }
  return short_cell(
      fmt::format("{}on {}{}{}",
                  selected.job.is_array ? label_of(selected.job, why.record.tasks) + " " : "",
                  why.record.resource, ending.empty() ? "" : ": ", ending),
      longest_cause);
}

List job_list(std::string title) {
  return {.title = std::move(title),
          .headings = {"Job", "~State", "Name", "User", "Ends"},
          .style = "jobs"};
}

std::vector<Cell> job_row(const Visit& visit, const Selected& selected) {
  const JobInfo& job = selected.job;
  return {job_link(visit, selected.label()),
          state_cell(job),
          short_cell(job.terms.name),
          {job.user},
          {job.ended > 0 ? clock_text(job.ended) : end_text(job.forecast)}};
}

void add_search_form(Body& body, const Visit& visit) {
  nlohmann::json kept = nlohmann::json::object();
  for (const char* name : {"user", "resource", "since"}) {
    if (!visit.field(name).empty()) {
      kept[name] = visit.field(name);
    }
  }
  add_block(body, "search",
            {{"action", visit.link("/jobs")},
             {"text", visit.field("q")},
             {"state", visit.field("state")},
             {"states",
              {"failed", "at-risk", "stuck", "late", "open", "running", "paused", "waiting", "held",
               "completed", "cancelled", "expired"}},
             {"kept", kept}});
}

}  // namespace gridq::web
