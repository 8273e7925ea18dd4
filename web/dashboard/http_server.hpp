// A read-only HTTP server on the loopback. Boost.Beast does the protocol, behind this header.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace gridq::web {

class HttpServer {
 public:
  struct Response {
    std::string type;
    std::string body;
    unsigned status = 200;
  };
  /// A GET or a HEAD, with its escapes undone.
  struct Request {
    std::string path;
    std::map<std::string, std::string> query;
  };
  using Handler = std::function<Response(const Request&)>;

  /// With port 0 the kernel chooses one. Throws if it cannot listen.
  HttpServer(std::uint16_t port, Handler handler);
  ~HttpServer();

  std::uint16_t port() const;
  /// Serves until the process ends.
  void run();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gridq::web
