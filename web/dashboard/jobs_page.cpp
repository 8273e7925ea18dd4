#include <fmt/core.h>

#include <ranges>

#include "base/words.hpp"
#include "client/job_search.hpp"
#include "client/time_text.hpp"
#include "web/dashboard/job_rows.hpp"
#include "web/dashboard/pages.hpp"

namespace gridq::web {
namespace {

constexpr std::uint64_t jobs_listed = 50;

bool looks_like_ids(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0 &&
         text.find_first_not_of("0123456789.,- ") == std::string_view::npos;
}

std::vector<Cell> page_links(const Visit& visit, const JobFilter& filter, const Matches& matches) {
  const auto changed = [&](const std::string& name, const std::string& value) {
    Query query = visit.query;
    query.erase("page");
    query[name] = value;
    return visit.link("/jobs", query);
  };
  std::vector<Cell> links;
  if (const std::uint64_t skipped = (filter.page - 1) * jobs_listed; !matches.jobs.empty()) {
    links.push_back(
        {fmt::format("{}–{} of {}", skipped + 1, skipped + matches.jobs.size(), matches.count)});
  }
  if (filter.page > 1) {
    links.push_back({"Newer", changed("page", std::to_string(filter.page - 1))});
  }
  if (filter.page * jobs_listed < matches.count) {
    links.push_back({"Older", changed("page", std::to_string(filter.page + 1))});
  }
  for (const char* name : {"user", "resource", "since"}) {
    if (!visit.field(name).empty()) {
      links.push_back({fmt::format("✕ {} {}", name, visit.field(name)), changed(name, "")});
    }
  }
  return links;
}

}  // namespace

void jobs_page(Client& client, const Visit& visit, Body& body) {
  add_search_form(body, visit);
  const std::string text = visit.field("q");
  const std::string ids = text.substr(text.starts_with('#') ? 1 : 0);
  JobFilter filter{
      .search = {.user = visit.field("user"), .resource = visit.field("resource")},
      .limit = jobs_listed,
      .page = std::max(parse_number<std::uint32_t>(visit.field("page")).value_or(1), 1U)};
  filter.search.states = visit.field("state").empty() ? 0 : parse_states(visit.field("state"));
  filter.search.since = visit.field("since").empty() ? 0 : parse_past_time(visit.field("since"));
  Selection selection{.usual = "all", .all_users = true};
  Matches matches;
  if (looks_like_ids(ids)) {
    matches = search_jobs(client, {.words = {ids}, .all_users = true}, filter);
    std::erase_if(matches.jobs, [](const Selected& one) { return one.ranges().empty(); });
  }
  if (matches.count == 0) {
    filter.search.text = text;
    matches = search_jobs(client, selection, filter);
  }
  List list = job_list("Jobs");
  list.headings.insert(list.headings.end(), {"Submitted", "~Why"});
  for (const Selected& one : matches.jobs | std::views::reverse) {
    std::vector<Cell>& row = list.rows.emplace_back(job_row(visit, one));
    row.push_back({clock_text(one.job.submitted)});
    const bool is_troubled =
        one.job.counts.failed > 0 || one.job.forecast.basis == EndForecast::Basis::stuck;
    row.push_back(is_troubled ? cause_cell(client, one) : Cell{});
  }
  list.empty = text.empty() ? "No job matches." : fmt::format("No job matches {}.", quote(text));
  list.links = page_links(visit, filter, matches);
  add_list(body, list);
}

}  // namespace gridq::web
