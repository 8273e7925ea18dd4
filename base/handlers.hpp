// For std::visit over messages, so that a kind with no handler does not compile.
#pragma once

#include <concepts>

namespace gridq {

template <class... Each>
struct Handlers : Each... {
  using Each::operator()...;
};

template <class... Each>
Handlers(Each...) -> Handlers<Each...>;

/// Handles the named kinds by doing nothing.
template <class... Kinds>
struct Ignore {
  template <class Kind>
  requires(std::same_as<Kind, Kinds> || ...) void operator()(const Kind& /*message*/) const {}
};

}  // namespace gridq
