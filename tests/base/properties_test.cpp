#include <fmt/format.h>

#include <cmath>

#include "agents/config/grid_config.hpp"
#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/units.hpp"
#include "live/files/placeholders.hpp"
#include "tests/support/properties.hpp"

namespace gridq::testing {
namespace {

std::string text_of(const std::string& letters) {
  return *rc::gen::container<std::string>(between<std::size_t>(0, 8), rc::gen::elementOf(letters));
}

std::string one_of(const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices); }

std::string in_quotes(std::string_view cell) {
  return fmt::format("\"{}\"", fmt::join(split(cell, '"'), "\"\""));
}

/// As some editor or spreadsheet would save these lines.
std::string saved(const std::vector<std::string>& lines) {
  const std::string ending = one_of({"\n", "\r\n"});
  std::string text = one_of({"", "\xEF\xBB\xBF"});
  for (const std::string& line : lines) {
    text.append(line).append(one_of({"", "  "})).append(ending).append(one_of({"", "", ending}));
  }
  return text;
}

TEST(ParserProperties, ATableIsTheSameHoweverItIsSaved) {
  holds(300, [] {
    const std::string separator = one_of({",", ";", "\t"});
    const bool swapped = *rc::gen::arbitrary<bool>();
    const auto row = [&](const std::string& name, const std::string& size) {
      return swapped ? size + separator + name : name + separator + size;
    };
    std::vector<std::string> lines{
        one_of({"", "Jobs of last week"}),
        row(one_of({"job_name", "Job Name", "JOB-NAME"}), one_of({"size", "Size"}))};
    std::vector<std::string> names(between<std::size_t>(1, 6));
    for (std::size_t i = 0; i < names.size(); ++i) {
      names[i] = "x" + text_of("ab ,;\t\"\n#'") + "y";
      lines.push_back(row(in_quotes(names[i]), std::to_string(i)));
    }
    TableReader table{saved(lines), "table", {{{"job_name"}, true}, {{"size"}, true}}};
    for (std::size_t i = 0; i < names.size(); ++i) {
      RC_ASSERT(table.next());
      RC_ASSERT(std::string{table.cell(table.column("job_name").value())} == names[i]);
      RC_ASSERT(table.decimal(table.column("size").value()) == std::to_string(i));
    }
    RC_ASSERT(!table.next());
  });
}

TEST(ParserProperties, AConfigIsTheSameHoweverItIsSaved) {
  holds(100, [] {
    const std::uint32_t cores = between(1U, 999U);
    const GridConfig config = parse_config(
        saved({"# a grid", "[broker.main]", "[resource.r]", fmt::format("cores = {}", cores)}),
        "grid.toml", {}, {{"smart"}, {"smart"}});
    RC_ASSERT(config.agent_named("r").cores.value() == cores);
  });
}

TEST(ParserProperties, APrintedQuantityIsReadBackToItsThreeDigits) {
  holds(500, [] {
    const double amount = between(1000, 9999) * std::pow(10.0, between(-3, 9));
    const Duration duration{amount / 1e6};
    RC_ASSERT(std::abs(parse_quantity<Duration>(to_text(duration)) / duration - 1) < 0.006);
    const Bandwidth rate{amount};
    RC_ASSERT(std::abs(parse_quantity<Bandwidth>(to_text(rate)) / rate - 1) < 0.006);
  });
}

TEST(ParserProperties, AQuantityIsRefusedOrIsNoNegativeAmount) {
  holds(2000, [] {
    try {
      RC_ASSERT(
          parse_quantity<Duration>(text_of("0159.-+e ") + one_of({"s", "min", "", "kB"})).value() >=
          0);
    } catch (const InputError& refusal) {
      RC_ASSERT(std::string_view{refusal.what()}.find("like") != std::string_view::npos);
    }
  });
}

TEST(ParserProperties, ALineAndADoubledBraceAreNeverExpanded) {
  holds(300, [] {
    const std::string text = text_of("{}#./a");
    RC_ASSERT(live::expand("<{}>", text, 1) == "<" + text + ">");
    RC_ASSERT(live::expand(fmt::format("{}", fmt::join(split(text, '{'), "{{")), "line", 1) ==
              text);
  });
}

}  // namespace
}  // namespace gridq::testing
