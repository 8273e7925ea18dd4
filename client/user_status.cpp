#include "client/user_status.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"

namespace gridq {

std::string users_text(const Status& status) {
  const auto under_cap = [](auto amount, double cap) {
    return std::isinf(cap) ? fmt::to_string(amount) : fmt::format("{} of {}", amount, cap);
  };
  TextTable table{{"user", ">share", ">cpus", ">GPUs", ">recent use"}};
  bool is_of_interest = status.users.size() > 1;
  for (const UserStatus& user : status.users) {
    table.add({user.name, fmt::to_string(user.share), under_cap(user.cpus, user.max_cpus),
               under_cap(user.gpus, user.max_gpus), to_text(user.recent_use)});
    is_of_interest = is_of_interest || !std::isinf(std::min(user.max_cpus, user.max_gpus));
  }
  return (is_of_interest ? '\n' + table.text() : "") +
         (status.starts_paused ? "\nAll starts are paused, until `gridq resume`.\n" : "");
}

nlohmann::ordered_json users_json(const Status& status) {
  auto users = nlohmann::ordered_json::array();
  for (const UserStatus& user : status.users) {
    // The library writes an endless cap as null.
    users.push_back({{"name", valid_utf8(user.name)},
                     {"share", user.share},
                     {"cpus", user.cpus},
                     {"gpus", user.gpus},
                     {"max_cpus", user.max_cpus},
                     {"max_gpus", user.max_gpus},
                     {"recent_use", user.recent_use.value()}});
  }
  return users;
}

}  // namespace gridq
