// What a page shows, as a list of blocks. They travel as JSON, and assets/page.js builds them from
// text nodes, so any string here may be a user's and may hold any bytes.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "web/gantt.hpp"

namespace gridq::web {

/// A headline number.
struct Figure {
  std::string value;
  std::string label;
};

struct Table {
  static constexpr std::size_t most_rows = 2000;

  /// One that starts with ">" aligns its column to the right.
  std::vector<std::string> headings;
  /// Those past the limit are counted, and not shown.
  std::vector<std::vector<std::string>> rows;
};

struct Series {
  std::string name;
  /// Not a number is a gap.
  std::vector<double> y;
  /// For lines and areas. Stacked areas share theirs.
  std::vector<double> x;
  /// For bars: half the length of each one's error bar.
  std::vector<double> error;
  /// A place in the palette, if its own among the series would mislead.
  std::optional<std::size_t> colour;
};

/// Something that happened at `from` on the x axis, or lasted until `to`.
struct Mark {
  std::string label;
  double from = 0;
  double to = 0;
};

struct Chart {
  enum class Kind : std::uint8_t { lines, stacked_areas, bars, stacked_bars };

  Kind kind{};
  std::string title;
  /// With their units.
  std::string x_label;
  std::string y_label;
  /// For bars.
  std::vector<std::string> categories;
  std::vector<Series> series;
  std::vector<Mark> marks;
  std::optional<double> y_most;
  /// Otherwise two charts share a line.
  bool wide = false;
  /// Of the y axis.
  bool logarithmic = false;
};

class Body {
 public:
  void heading(const std::string& text);
  void note(const std::string& text);
  /// The page's answer, and what must not be overlooked.
  void lead(const std::string& text);
  void alarm(const std::string& text);
  void figures(const std::vector<Figure>& figures);
  void table(const Table& table);
  void chart(const Chart& chart);
  /// The marks are in seconds.
  void gantt(const std::string& title, const Gantt& gantt, const std::vector<Mark>& marks = {});
  /// A menu that shows one of several bodies.
  void choice(const std::string& label, const std::vector<std::pair<std::string, Body>>& options);
  /// A block that the page's own script draws: `gridq.blocks[type]` gets the JSON as `block.data`,
  /// and returns an element.
  void custom(const std::string& type, const std::string& json);

  std::string json() const;
  /// Reads what `json` wrote. Throws an InputError if it is damaged.
  static Body from_json(const std::string& json);

 private:
  /// Each in JSON.
  std::vector<std::string> blocks_;
};

/// The same table, for a terminal.
std::string as_text(const Table& table);

}  // namespace gridq::web
