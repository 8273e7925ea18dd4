#include "web/dashboard/dashboard.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "live/system/machine.hpp"
#include "web/dashboard/metrics.hpp"
#include "web/dashboard/views.hpp"
#include "web/page.hpp"

namespace gridq::web {

extern const std::string_view dashboard_script;
extern const std::string_view dashboard_style;

HttpServer::Response Dashboard::respond(std::string_view path) {
  using Response = HttpServer::Response;
  constexpr std::string_view blocks = "/blocks";
  constexpr std::string_view jobs = "/jobs/";
  if (path == "/metrics") {
    return {"text/plain; version=0.0.4; charset=utf-8", prometheus_metrics(try_status())};
  }
  const bool blocks_alone = path.starts_with(blocks);
  path.remove_prefix(blocks_alone ? blocks.size() : 0);
  if (path != "/" && !path.starts_with(jobs)) {
    return {"text/plain; charset=utf-8", "There are /, /jobs/ID and /metrics.\n", 404};
  }
  const std::string job{path == "/" ? "" : path.substr(jobs.size())};
  Page page{.title = path == "/" ? "Live grid" : "Job " + job,
            .subtitle = "Read-only. It refreshes by itself.",
            .refresh_from = fmt::format("{}{}", blocks, path),
            .script = dashboard_script,
            .style = dashboard_style};
  unsigned status = 200;
  try {
    const auto client = grid_.connect();
    page.body =
        path == "/" ? grid_view(*client, status_of(*client), trend_) : job_view(*client, job);
  } catch (const std::exception& error) {
    page.body.heading(printable(error.what()));
    status = path == "/" ? 200 : 404;
  }
  return blocks_alone ? Response{"application/json", page.body.json()}
                      : Response{"text/html; charset=utf-8", page.html(), status};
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
