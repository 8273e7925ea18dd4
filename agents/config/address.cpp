#include "agents/config/address.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq {

Address Address::parse(std::string_view text) {
  constexpr std::string_view scheme = "tcp://";
  const std::string_view bare = text.substr(text.starts_with(scheme) ? scheme.size() : 0);
  const std::size_t colon = std::min(bare.rfind(':'), bare.size());
  std::string_view host = bare.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  const auto port = parse_number<std::uint16_t>(bare.substr(std::min(colon + 1, bare.size())));
  const auto fits_a_host = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{".-_:%*"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (host.empty() || !std::ranges::all_of(host, fits_a_host) || port.value_or(0) == 0) {
    throw InputError(fmt::format(R"("{}" is no address; write HOST:PORT, like "head.lab:7400")",
                                 printable(text)));
  }
  return {std::string{host}, *port};
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace gridq
