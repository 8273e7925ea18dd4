#pragma once

#include "agents/policy_table.hpp"
#include "agents/sharing/sharing.hpp"

namespace gridq {

using SharingTable = PolicyTable<Sharing, SharingContext>;

SharingTable built_in_sharings();

}  // namespace gridq
