#include "web/dashboard/blocks.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"

namespace gridq::web {
namespace {

std::string escaped_for_url(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain =
        std::isalnum(byte) != 0 || letter == '/' || letter == '.' || letter == '-';
    escaped += is_plain ? std::string{letter} : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

nlohmann::json cells_json(const std::vector<Cell>& cells) {
  nlohmann::json list = nlohmann::json::array();
  for (const Cell& cell : cells) {
    list.push_back(cell_json(cell));
  }
  return list;
}

}  // namespace

std::string Visit::field(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : std::string{trim(found->second)};
}

std::string Visit::link(std::string_view path, const Query& fields) const {
  std::string link = root + escaped_for_url(path);
  char separator = '?';
  for (const auto& [name, value] : fields) {
    if (!value.empty()) {
      link += fmt::format("{}{}={}", std::exchange(separator, '&'), escaped_for_url(name),
                          escaped_for_url(value));
    }
  }
  return link;
}

nlohmann::json cell_json(const Cell& cell) {
  constexpr std::array tones{"", "good", "busy", "warn", "bad", "here"};
  nlohmann::json json{{"text", printable(cell.text)}};
  for (const auto& [name, value] : {std::pair<const char*, std::string>{"href", cell.href},
                                    {"tone", tones.at(static_cast<std::size_t>(cell.tone))},
                                    {"title", printable(cell.title)}}) {
    if (!value.empty()) {
      json[name] = value;
    }
  }
  if (cell.share) {
    json["share"] = *cell.share;
  }
  return json;
}

Cell short_cell(std::string_view text, std::size_t most) {
  if (text.size() <= most) {
    return {std::string{text}};
  }
  const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  std::size_t end = most;
  while (end > 0 && continues_a_character(text[end])) {
    --end;
  }
  return {.text = std::string{text.substr(0, end)} + "…",
          .title = std::string{text.substr(0, 1000)}};
}

void add_list(Body& body, const List& list) {
  nlohmann::json rows = nlohmann::json::array();
  for (const std::vector<Cell>& row : list.rows) {
    nlohmann::json& cells = rows.emplace_back(nlohmann::json::array());
    for (const Cell& cell : row) {
      nlohmann::json json = cell_json(cell);
      cells.push_back(json.size() == 1 ? json["text"] : json);
    }
  }
  add_block(body, "list",
            {{"title", list.title},
             {"headings", list.headings},
             {"rows", rows},
             {"empty", list.empty},
             {"links", cells_json(list.links)},
             {"style", list.style}});
}

void add_links(Body& body, const std::string& title, const std::vector<Cell>& links) {
  add_block(body, "links", {{"title", title}, {"links", cells_json(links)}});
}

void add_tiles(Body& body, const std::vector<Cell>& tiles) {
  add_block(body, "tiles", cells_json(tiles));
}

void add_block(Body& body, const std::string& type, const nlohmann::json& data) {
  body.custom(type, data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace gridq::web
