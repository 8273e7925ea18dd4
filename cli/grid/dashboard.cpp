#include <fmt/core.h>

#include "agents/text/strings.hpp"
#include "cli/live/dashboard/metrics.hpp"
#include "cli/live/dashboard/views.hpp"
#include "cli/live/grid_choice.hpp"
#include "cli/live/verbs.hpp"
#include "live/http/server.hpp"
#include "live/system/machine.hpp"
#include "report/page.hpp"

namespace gridq::cli {

extern const std::string_view dashboard_script;
extern const std::string_view dashboard_style;

namespace {

using Response = live::HttpServer::Response;

/// It connects for each request, so it outlives any number of brokers.
class Dashboard {
 public:
  explicit Dashboard(GridChoice grid) : grid_(std::move(grid)) {}

  /// A page's blocks are also served alone, at its path with "/blocks" before it.
  Response respond(std::string_view path) {
    constexpr std::string_view blocks = "/blocks";
    constexpr std::string_view jobs = "/jobs/";
    if (path == "/metrics") {
      return {"text/plain; version=0.0.4; charset=utf-8", prometheus_metrics(try_survey())};
    }
    const bool blocks_alone = path.starts_with(blocks);
    path.remove_prefix(blocks_alone ? blocks.size() : 0);
    if (path != "/" && !path.starts_with(jobs)) {
      return {"text/plain; charset=utf-8", "There are /, /jobs/ID and /metrics.\n", 404};
    }
    const std::string job{path == "/" ? "" : path.substr(jobs.size())};
    report::Page page{.title = path == "/" ? "Live grid" : "Job " + job,
                      .subtitle = "Read-only. It refreshes by itself.",
                      .refresh_from = fmt::format("{}{}", blocks, path),
                      .script = dashboard_script,
                      .style = dashboard_style};
    unsigned status = 200;
    try {
      const auto client = grid_.connect();
      page.body =
          path == "/" ? grid_view(*client, survey(*client), trend_) : job_view(*client, job);
    } catch (const std::exception& error) {
      page.body.heading(printable(error.what()));
      status = path == "/" ? 200 : 404;
    }
    return blocks_alone ? Response{"application/json", page.body.json()}
                        : Response{"text/html; charset=utf-8", page.html(), status};
  }

 private:
  Status survey(live::Client& client) {
    auto status = client.ask<Status>(Survey{});
    trend_.add(status, Time{live::uptime()});
    return status;
  }

  std::optional<Status> try_survey() {
    try {
      return survey(*grid_.connect());
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }

  GridChoice grid_;
  Trend trend_;
};

struct DashboardOptions {
  GridChoice grid;
  std::uint16_t port = 7480;
};

ExitCode dashboard(const DashboardOptions& options) {
  options.grid.connect()->greet();
  Dashboard pages{options.grid};
  live::HttpServer server{options.port, [&](std::string_view path) { return pages.respond(path); }};
  fmt::print("http://127.0.0.1:{}/\n", server.port());
  std::fflush(stdout);
  server.run();
  return ExitCode::success;
}

}  // namespace

Action declare_dashboard(Flags& flags) {
  auto options = std::make_shared<DashboardOptions>();
  flags.integer<std::uint16_t>("--port", options->port, 0, 65535,
                               "On the loopback; 0 takes any free one (7480)");
  options->grid.declare(flags);
  return [options] { return dashboard(*options); };
}

}  // namespace gridq::cli
