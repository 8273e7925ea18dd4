// Says in words which hold, limit or cap keeps a task from starting.
#pragma once

#include "broker/broker.hpp"

namespace gridq::live {

/// Empty if none does.
std::string why_stayed(const Broker& broker, const Job& job, std::uint32_t task);

/// Empty unless fair share puts others before the job's user.
std::string remark_on_share(const Broker& broker, const Job& job);

}  // namespace gridq::live
