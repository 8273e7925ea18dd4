#include "agents/config/parts.hpp"

namespace gridq::config {

std::optional<std::vector<std::string>> read_admins(const Section& table) {
  return table.has("admins") ? std::optional{table.texts("admins")} : std::nullopt;
}

void read_people(const Section& top, GridConfig& config) {
  config.people.admins = read_admins(top);
  for (const Section& table : top.named_tables("user")) {
    table.allow({"share", "max_cpus", "max_gpus"});
    UserSettings& user = config.people.users[table.name()];
    user.share = table.number("share", 0.001, 1e6).value_or(user.share);
    if (const auto cpus = table.count("max_cpus", 1, 1'000'000'000)) {
      user.max_cpus = *cpus;
    }
    user.max_gpus = table.number("max_gpus", 0, 1e9).value_or(user.max_gpus);
  }
}

}  // namespace gridq::config
