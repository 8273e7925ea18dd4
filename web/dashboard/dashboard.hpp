// The dashboard's routes.
#pragma once

#include "client/grid_choice.hpp"
#include "web/dashboard/blocks.hpp"
#include "web/dashboard/http_server.hpp"
#include "web/dashboard/trend.hpp"

namespace gridq::web {

/// It connects for each request, so it outlives any number of brokers.
class Dashboard {
 public:
  explicit Dashboard(GridChoice grid);

  /// Every route also answers beneath this path, which holds a token. Only there do pages show
  /// commands and logs.
  const std::string& private_root() const { return private_root_; }
  /// A page's blocks are also served alone, at its path with "/blocks" before it.
  HttpServer::Response respond(const HttpServer::Request& request);

 private:
  /// Returns the status of the response.
  unsigned fill(std::string_view path, Visit visit, Body& body);
  Status status_of(Client& client);
  std::optional<Status> try_status();

  GridChoice grid_;
  std::string private_root_;
  Trend trend_;
};

}  // namespace gridq::web
