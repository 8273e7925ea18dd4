// Who may make which request.
#pragma once

#include "agents/config/settings.hpp"
#include "live/net/listener.hpp"
#include "messages/client.hpp"

namespace gridq::live {

/// Throws an InputError if this client may not ask that.
void check_rights(const Identity& client, const Question& question, const People& people);

/// The same, if the config has admins and the client is none. `deed` completes "may".
void require_admin(const Identity& client, const People& people, std::string_view deed);
/// The same, unless the job is the client's own.
void check_may_change(const Identity& client, const People& people, JobId job,
                      const std::string& owner);

}  // namespace gridq::live
