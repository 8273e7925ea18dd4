#include "live/grid/access.hpp"

#include <nlohmann/json.hpp>

#include "agents/config/grid_config.hpp"
#include "base/files.hpp"
#include "base/strings.hpp"

namespace gridq::live {
namespace {

/// It holds a config, whose every byte JSON may spell with six.
constexpr Bytes largest_access{100'000'000};

constexpr int format_version = 1;

Access from_json(const nlohmann::json& json, const Origin& origin) {
  if (json.at("gridq_access") != format_version) {
    throw InputError(origin, "a later gridq wrote this access file; upgrade");
  }
  Access access{.name = json.at("name"),
                .role = json.at("role") == "resource" ? Role::resource : Role::client,
                .keys = KeyPair::from_secret(json.at("secret_key")).value_or(KeyPair{}),
                .broker = json.at("broker"),
                .broker_key = json.at("broker_key"),
                .config = json.value("config", ""),
                .settings = json.value("settings", std::vector<std::string>{})};
  if (const auto worker = json.find("worker"); worker != json.end()) {
    // JSON has no endless number, and writes null for one.
    const auto time = [&](const char* key) {
      return worker->at(key).is_null() ? forever : Duration{worker->at(key).get<double>()};
    };
    access.worker = {worker->at("config_file").get<std::string>(), time("lifetime"),
                     time("patience"), time("silence")};
  }
  if (json.contains("address")) {
    access.endpoint = Address::parse(json.at("address").get<std::string>());
  } else {
    access.endpoint = fs::path{json.at("socket").get<std::string>()};
  }
  return access;
}

}  // namespace

bool Access::is_one(std::string_view text) {
  return trim(as_utf8(std::string{text})).starts_with('{');
}

Access Access::parse(const std::string& text, const fs::path& file) {
  const Origin origin{file};
  const auto damaged = [&] {
    return InputError(origin,
                      "this is no access file, or a damaged one; make one with `gridq invite`");
  };
  try {
    Access access = from_json(nlohmann::json::parse(as_utf8(text)), origin);
    const bool name_suits = access.role == Role::client || is_agent_name(access.name);
    if (access.keys.secret_key.empty() || !is_key(access.broker_key) || !name_suits) {
      throw damaged();
    }
    return access;
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  }
}

Access Access::load(const fs::path& file) { return parse(read_file(file, largest_access), file); }

void Access::save(const fs::path& file) const {
  nlohmann::ordered_json json{
      {"gridq_access", format_version}, {"name", name},     {"role", gridq::to_text(role)},
      {"secret_key", keys.secret_key},  {"broker", broker}, {"broker_key", broker_key}};
  json[std::holds_alternative<Address>(endpoint) ? "address" : "socket"] = to_text(endpoint);
  if (role == Role::resource) {
    json["settings"] = settings;
    json["config"] = config;
  }
  if (worker) {
    json["worker"] = {{"config_file", worker->config_file.native()},
                      {"lifetime", worker->lifetime.value()},
                      {"patience", worker->patience.value()},
                      {"silence", worker->silence.value()}};
  }
  save_private(file, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace gridq::live
