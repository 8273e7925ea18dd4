#include "web/dashboard/http_server.hpp"

// Boost 1.74's Asio forgets to include this.
#include <utility>
// So it comes first.
#include <fmt/core.h>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include "base/strings.hpp"

namespace gridq::web {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = boost::asio::ip::tcp;

constexpr std::chrono::seconds longest_exchange{20};
constexpr std::size_t most_connections = 256;

/// A page from elsewhere can point its own name at the loopback, and then read what is served
/// there; its requests still carry that name. Any port passes, for the sake of SSH tunnels.
bool names_loopback(std::string_view host) {
  if (const std::size_t colon = host.rfind(':');
      colon != std::string_view::npos &&
      host.find_first_not_of("0123456789", colon + 1) == std::string_view::npos) {
    host = host.substr(0, colon);
  }
  return boost::iequals(host, "localhost") || host == "127.0.0.1" || host == "[::1]";
}

std::string unescaped(std::string_view text, bool is_of_a_form) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* const digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += is_of_a_form && text[i] == '+' ? ' ' : text[i];
    }
  }
  return plain;
}

HttpServer::Request request_for(std::string_view target) {
  const std::size_t mark = std::min(target.find('?'), target.size());
  HttpServer::Request request{unescaped(target.substr(0, mark), false)};
  for (const std::string_view field :
       split(target.substr(std::min(mark + 1, target.size())), '&')) {
    if (const std::size_t equals = field.find('='); equals != std::string_view::npos) {
      request.query[unescaped(field.substr(0, equals), true)] =
          unescaped(field.substr(equals + 1), true);
    }
  }
  return request;
}

HttpServer::Response respond(const http::request<http::string_body>& request,
                             const HttpServer::Handler& handler) {
  const std::string plain = "text/plain; charset=utf-8";
  if (request.count(http::field::host) != 1 ||
      !names_loopback(std::string{request[http::field::host]})) {
    return {plain, "Ask for it as localhost or 127.0.0.1.\n", 403};
  }
  if (request.method() != http::verb::get && request.method() != http::verb::head) {
    return {plain, "Nothing here can be changed.\n", 405};
  }
  return handler(request_for(std::string{request.target()}));
}

/// One request and its answer.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Tcp::socket socket, const HttpServer::Handler& handler, std::size_t& open)
      : stream_(std::move(socket)), handler_(handler), open_(++open) {
    parser_.body_limit(4096);
  }
  ~Exchange() { --open_; }

  void read() {
    stream_.expires_after(longest_exchange);
    http::async_read(stream_, buffer_, parser_,
                     [self = shared_from_this()](beast::error_code error, std::size_t /*size*/) {
                       if (!error) {
                         self->write();
                       }
                     });
  }

 private:
  void write() {
    HttpServer::Response response = respond(parser_.get(), handler_);
    answer_.result(response.status);
    answer_.set(http::field::content_type, response.type);
    answer_.set(http::field::cache_control, "no-store");
    answer_.set(http::field::allow, "GET, HEAD");
    answer_.set("X-Content-Type-Options", "nosniff");
    answer_.set("Referrer-Policy", "no-referrer");
    answer_.keep_alive(false);
    answer_.content_length(response.body.size());
    if (parser_.get().method() != http::verb::head) {
      answer_.body() = std::move(response.body);
    }
    stream_.expires_after(longest_exchange);
    http::async_write(
        stream_, answer_,
        [self = shared_from_this()](beast::error_code /*error*/, std::size_t /*size*/) {});
  }

  beast::tcp_stream stream_;
  const HttpServer::Handler& handler_;
  std::size_t& open_;
  beast::flat_buffer buffer_;
  http::request_parser<http::string_body> parser_;
  http::response<http::string_body> answer_;
};

}  // namespace

struct HttpServer::State {
  void accept() {
    acceptor.async_accept([this](beast::error_code error, Tcp::socket socket) {
      if (!error && connections < most_connections) {
        std::make_shared<Exchange>(std::move(socket), handler, connections)->read();
      }
      accept();
    });
  }

  Handler handler;
  std::size_t connections = 0;
  boost::asio::io_context context;
  Tcp::acceptor acceptor{context};
};

HttpServer::HttpServer(std::uint16_t port, Handler handler) : state_(std::make_unique<State>()) {
  state_->handler = std::move(handler);
  try {
    state_->acceptor = {state_->context,
                        Tcp::endpoint{boost::asio::ip::address_v4::loopback(), port}};
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen on port {}: {}; choose another with --port",
                                         port, error.code().message()));
  }
}

HttpServer::~HttpServer() = default;

std::uint16_t HttpServer::port() const { return state_->acceptor.local_endpoint().port(); }

void HttpServer::run() {
  state_->accept();
  state_->context.run();
}

}  // namespace gridq::web
