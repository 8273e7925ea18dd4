#include "agents/learning/learned.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq {
namespace {

using Json = nlohmann::json;

constexpr const char* format_name = "gridq-learned";
constexpr int format_version = 1;
/// Far beyond what rewards add up to, and small enough that no sum of values overflows.
constexpr double largest_value = 1e100;

[[noreturn]] void refuse(std::string_view problem) {
  throw InputError(fmt::format(
      "the learned state is damaged: {}; restore the file, or delete it to start afresh", problem));
}

void check_header(const Json& json) {
  if (!json.is_object() || json.value("format", Json{}) != format_name) {
    refuse(fmt::format(R"(it lacks "format": "{}")", format_name));
  }
  const Json version = json.value("version", Json{});
  if (!version.is_number_unsigned() || version == 0) {
    refuse(R"(its "version" is not a positive whole number)");
  }
  if (version > format_version) {
    throw InputError(
        fmt::format("the learned state has version {}, and this gridq reads version {}; upgrade it",
                    version.dump(), format_version));
  }
}

LearnedTable read_table(const std::string& name, const Json& json) {
  if (!json.is_object()) {
    refuse(fmt::format(R"(table "{}" is not an object)", printable(name)));
  }
  LearnedTable table;
  for (const auto& [key, value] : json.items()) {
    if (!value.is_number() || std::abs(value.get<double>()) > largest_value) {
      refuse(fmt::format(R"("{}" in table "{}" is not a number in range)", printable(key),
                         printable(name)));
    }
    table[key] = value.get<double>();
  }
  return table;
}

}  // namespace

std::string to_text(const Learned& learned) {
  const Json json{{"format", format_name},
                  {"version", format_version},
                  {"agent", learned.agent},
                  {"tables", learned.tables}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Learned parse_learned(std::string_view text) {
  const Json json = Json::parse(as_utf8(std::string{text}), nullptr, false);
  if (json.is_discarded()) {
    refuse("it is not whole JSON");
  }
  check_header(json);
  const Json agent = json.value("agent", Json{});
  const Json tables = json.value("tables", Json{});
  if (!agent.is_string() || !tables.is_object()) {
    refuse(R"(it lacks "agent" or "tables")");
  }
  Learned learned{.agent = agent.get<std::string>()};
  for (const auto& [name, table] : tables.items()) {
    learned.tables[name] = read_table(name, table);
  }
  return learned;
}

}  // namespace gridq
