// Who may make which request.
#pragma once

#include "live/net/listener.hpp"
#include "messages/client.hpp"

namespace gridq::live {

/// Throws an InputError if this client may not ask that.
void check_rights(const Identity& client, const Question& question);

}  // namespace gridq::live
