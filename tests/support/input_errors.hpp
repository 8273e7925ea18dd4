#pragma once

#include <string>

#include "base/errors.hpp"

namespace gridq::testing {

/// The message of the InputError that `action` throws, or "accepted".
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace gridq::testing
