#include <fmt/core.h>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"
#include "web/dashboard/dashboard.hpp"
#include "web/dashboard/http_server.hpp"

namespace gridq::cli {

namespace {

struct DashboardOptions {
  GridChoice grid;
  std::uint16_t port = 7480;
};

ExitCode dashboard(const DashboardOptions& options) {
  options.grid.connect()->greet();
  web::Dashboard pages{options.grid};
  web::HttpServer server{options.port, [&](const auto& request) { return pages.respond(request); }};
  fmt::print("http://127.0.0.1:{}{}/\n", server.port(), pages.private_root());
  std::fflush(stdout);
  server.run();
  return ExitCode::success;
}

}  // namespace

Action declare_dashboard(Flags& flags) {
  auto options = std::make_shared<DashboardOptions>();
  flags.integer<std::uint16_t>("--port", options->port, 0, 65535,
                               "On the loopback; 0 takes any free one (7480)");
  declare(flags, options->grid);
  return [options] { return dashboard(*options); };
}

}  // namespace gridq::cli
