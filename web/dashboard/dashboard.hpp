// The dashboard's routes.
#pragma once

#include "client/grid_choice.hpp"
#include "web/dashboard/http_server.hpp"
#include "web/dashboard/trend.hpp"

namespace gridq::web {

/// It connects for each request, so it outlives any number of brokers.
class Dashboard {
 public:
  explicit Dashboard(GridChoice grid) : grid_(std::move(grid)) {}

  /// A page's blocks are also served alone, at its path with "/blocks" before it.
  HttpServer::Response respond(std::string_view path);

 private:
  Status status_of(Client& client);
  std::optional<Status> try_status();

  GridChoice grid_;
  Trend trend_;
};

}  // namespace gridq::web
