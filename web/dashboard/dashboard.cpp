#include "web/dashboard/dashboard.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "live/system/machine.hpp"
#include "web/dashboard/metrics.hpp"
#include "web/dashboard/pages.hpp"
#include "web/page.hpp"

namespace gridq::web {

extern const std::string_view dashboard_script;
extern const std::string_view dashboard_style;

namespace {

constexpr std::string_view token_path = "/t/";
constexpr std::string_view job_path = "/jobs/";

/// Takes as long wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  unsigned difference = given.size() == secret.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), secret.size()); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ secret[i]);
  }
  return difference == 0;
}

/// Empty if there is no such page.
std::string title_of(std::string_view path) {
  const std::map<std::string_view, std::string> titles{
      {"/", "Live grid"}, {"/jobs", "Jobs"}, {job_path, "Jobs"}, {"/learned", "What was learned"}};
  if (const auto title = titles.find(path); title != titles.end()) {
    return title->second;
  }
  return path.starts_with(job_path) ? fmt::format("Job {}", path.substr(job_path.size(), 40)) : "";
}

void add_navigation(Body& body, const Visit& visit, std::string_view here) {
  std::vector<Cell> links;
  for (const auto& [name, path] :
       {std::pair{"Grid", "/"}, {"Jobs", "/jobs"}, {"Learned", "/learned"}}) {
    links.push_back({name, visit.link(path), here == path ? Cell::Tone::here : Cell::Tone::plain});
  }
  add_links(body, "pages", links);
}

std::string as_sentence(std::string_view error) {
  std::string text = printable(error) + '.';
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

}  // namespace

Dashboard::Dashboard(GridChoice grid)
    : grid_(std::move(grid)), private_root_(std::string{token_path} + live::random_token()) {}

HttpServer::Response Dashboard::respond(const HttpServer::Request& request) {
  using Response = HttpServer::Response;
  constexpr std::string_view blocks = "/blocks";
  std::string_view path = request.path;
  const std::string root{
      path.starts_with(token_path) ? path.substr(0, path.find('/', token_path.size())) : ""};
  path.remove_prefix(root.size());
  if (path == "/metrics") {
    return {"text/plain; version=0.0.4; charset=utf-8", prometheus_metrics(try_status())};
  }
  const bool blocks_alone = path.starts_with(blocks);
  path.remove_prefix(blocks_alone ? blocks.size() : 0);
  path = path.empty() ? "/" : path;
  if (title_of(path).empty()) {
    return {"text/plain; charset=utf-8", "There are /, /jobs, /jobs/ID, /learned and /metrics.\n",
            404};
  }
  const Visit visit{is_same_secret(root, private_root_) ? root : "", request.query};
  Page page{.title = title_of(path),
            .refresh_from = visit.link(fmt::format("{}{}", blocks, path), visit.query),
            .script = dashboard_script,
            .style = dashboard_style};
  add_navigation(page.body, visit, path);
  if (root != visit.root) {
    page.body.note(
        "The token in this address is not this dashboard's, so commands and logs are hidden.");
  }
  const unsigned status = fill(path, visit, page.body);
  return blocks_alone ? Response{"application/json", page.body.json()}
                      : Response{"text/html; charset=utf-8", page.html(), status};
}

unsigned Dashboard::fill(std::string_view path, Visit visit, Body& body) {
  std::string id{path.starts_with(job_path) ? path.substr(job_path.size()) : ""};
  id.erase(0, id.starts_with('#') ? 1 : 0);
  try {
    const auto client = grid_.connect();
    if (path == "/") {
      grid_page(*client, visit, status_of(*client), trend_, body);
    } else if (path == "/learned") {
      learned_page(*client, body);
    } else if (const std::size_t dash = id.find('-'); id.empty() || id == "all" ||
                                                      dash < id.find('.') ||
                                                      id.find(',') != std::string::npos) {
      visit.query.emplace("q", id == "all" ? "" : id);
      jobs_page(*client, visit, body);
    } else {
      job_page(*client, visit, id, body);
    }
    return 200;
  } catch (const InputError& error) {
    body.alarm(as_sentence(error.what()));
    return path == "/" ? 200 : 404;
  } catch (const std::exception& error) {
    add_block(body, "outage", as_sentence(error.what()));
    return path == "/" ? 200 : 404;
  }
}

Status Dashboard::status_of(Client& client) {
  auto status = client.ask<Status>(GetStatus{});
  trend_.add(status, Time{live::uptime()});
  return status;
}

std::optional<Status> Dashboard::try_status() {
  try {
    return status_of(*grid_.connect());
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace gridq::web
