#include "live/net/endpoint.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>

#include <algorithm>
#include <array>

#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

std::vector<std::string> spellings_of(const Address& address, int flags = 0) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  std::vector<std::string> spellings;
  const std::string host = address.host == "*" ? "0.0.0.0" : address.host;
  if (::getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) {
    return spellings;
  }
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> numeric{};
    ::getnameinfo(entry->ai_addr, entry->ai_addrlen, numeric.data(), numeric.size(), nullptr, 0,
                  NI_NUMERICHOST);
    std::string spelling = "tcp://" + Address{numeric.data(), address.port}.text();
    if (std::ranges::count(spellings, spelling) == 0) {
      spellings.push_back(std::move(spelling));
    }
  }
  ::freeaddrinfo(found);
  return spellings;
}

}  // namespace

std::string to_text(const Endpoint& endpoint) {
  const auto* const address = std::get_if<Address>(&endpoint);
  return address != nullptr ? address->text() : std::get<fs::path>(endpoint).string();
}

bool needs_lookup(const Endpoint& endpoint) {
  const auto* const address = std::get_if<Address>(&endpoint);
  return address != nullptr && spellings_of(*address, AI_NUMERICHOST).empty();
}

Resolved Resolved::for_listening(const Endpoint& endpoint) {
  Resolved resolved{endpoint};
  if (!needs_lookup(endpoint) || resolved.all().empty()) {
    return resolved;
  }
  const auto& [host, port] = std::get<Address>(endpoint);
  const auto first_label = [](const std::string& name) { return name.substr(0, name.find('.')); };
  const auto is_loopback = [](const std::string& spelling) {
    return spelling.starts_with("tcp://127.") || spelling.starts_with("tcp://[::1]");
  };
  const bool is_own_name = first_label(host) == first_label(host_name()) || is_this_machine(host) ||
                           resolved.all().front().starts_with("tcp://127.0.1.1:");
  if (is_own_name && first_label(host) != "localhost" &&
      std::ranges::all_of(resolved.all(), is_loopback)) {
    return Resolved{Address{"0.0.0.0", port}};
  }
  return resolved;
}

Resolved::Resolved(const Endpoint& endpoint) {
  constexpr std::size_t longest_socket_path = 107;
  if (const auto* address = std::get_if<Address>(&endpoint)) {
    spellings_ = spellings_of(*address);
    return;
  }
  const auto& file = std::get<fs::path>(endpoint);
  if (file.native().size() <= longest_socket_path) {
    spellings_ = {"ipc://" + file.string()};
    return;
  }
  folder_ = File{::open(file.parent_path().c_str(), O_PATH | O_CLOEXEC)};
  if (folder_) {
    spellings_ = {
        fmt::format("ipc:///proc/self/fd/{}/{}", folder_.descriptor(), file.filename().string())};
  }
}

}  // namespace gridq::live
