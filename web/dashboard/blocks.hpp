// The blocks that dashboard.js draws, and the links between the dashboard's pages.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <map>

#include "web/body.hpp"

namespace gridq::web {

using Query = std::map<std::string, std::string>;

/// One request for a page.
struct Visit {
  /// What the paths of its links start with. It is empty unless it holds the token.
  std::string root;
  Query query;

  bool may_see_private() const { return !root.empty(); }
  std::string field(const std::string& name) const;
  /// Fields without a value are left out.
  std::string link(std::string_view path, const Query& fields = {}) const;
};

struct Cell {
  enum class Tone : std::uint8_t { plain, good, busy, warn, bad, here };

  std::string text;
  std::string href;
  Tone tone{};
  /// Under the pointer, or under the figure of a tile.
  std::string title;
  /// Draws a meter.
  std::optional<double> share;
};

nlohmann::json cell_json(const Cell& cell);
/// Cut to a length that a row can hold.
Cell short_cell(std::string_view text, std::size_t most = 60);

struct List {
  std::string title;
  /// ">" before one aligns its column to the right, and "~" lets it wrap.
  std::vector<std::string> headings;
  std::vector<std::vector<Cell>> rows;
  /// In place of no rows.
  std::string empty;
  std::vector<Cell> links;
  /// Classes of dashboard.css.
  std::string style;
};

void add_list(Body& body, const List& list);
void add_links(Body& body, const std::string& title, const std::vector<Cell>& links);
void add_tiles(Body& body, const std::vector<Cell>& tiles);
/// Its texts may hold any bytes.
void add_block(Body& body, const std::string& type, const nlohmann::json& data);

}  // namespace gridq::web
