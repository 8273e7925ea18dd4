// Why a job waits, where prices, its budget or a pool are the cause.
#pragma once

#include <string>

#include "broker/broker.hpp"

namespace gridq::live {

/// Empty if they are not.
std::string why_unbought(const Broker& broker, const Job& job);

}  // namespace gridq::live
