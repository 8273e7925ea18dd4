#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <cmath>

#include "tests/support/browser.hpp"
#include "web/page.hpp"

namespace gridq::web {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Bins, KeepTheirSumsAsTheyWiden) {
  Bins bins{2, 4};
  bins.add(0, Time{0.5}, 1);
  bins.add(0, Time{3}, 2);
  bins.add_span(1, Time{1}, Time{7});
  EXPECT_EQ(bins.width(), Duration{2});
  ASSERT_EQ(bins.size(), 4);
  const std::vector<std::vector<double>> expected{{1, 2, 0, 0}, {1, 2, 2, 1}};
  for (std::size_t bin = 0; bin < 4; ++bin) {
    EXPECT_EQ(bins.sum(0, bin), expected[0][bin]);
    EXPECT_EQ(bins.sum(1, bin), expected[1][bin]);
  }
}

Gantt gantt_of(std::size_t rows, std::size_t jobs) {
  std::vector<std::string> names;
  names.reserve(rows);
  for (std::size_t row = 1; row <= rows; ++row) {
    names.push_back("node-" + std::to_string(row));
  }
  Gantt gantt{names, {"met", "missed"}};
  for (std::size_t job = 0; job < jobs; ++job) {
    const Time start{static_cast<double>(job)};
    const Duration length{static_cast<double>(job % 7 + rows)};
    gantt.add({job * 31 % rows, start, start + length, job % 5 == 0 ? 1U : 0U, "job"});
  }
  return gantt;
}

TEST(Gantt, StaysSmallForAMillionJobsOnTenThousandRows) {
  const Gantt gantt = gantt_of(10'000, 1'000'000);
  EXPECT_EQ(gantt.rows().front(), "node-1 … node-313");
  Body body;
  body.gantt("Jobs", gantt);
  EXPECT_LT(body.json().size(), 100'000);
}

TEST(Page, InABrowserDrawsEveryBlockAndShowsMarkupAsText) {
  const std::string tag = "</script><img src=x onerror=console.error(1)><!--\xff";
  Page page{.title = tag, .subtitle = tag};
  Body& body = page.body;
  body.figures({{"12", tag}, {"3.5%", "missed"}});
  body.heading(tag);
  body.note(tag);
  body.table(
      {{tag, ">jobs"}, std::vector(Table::most_rows + 3, std::vector{tag, std::string{"7"}})});
  for (const auto kind : {Chart::Kind::lines, Chart::Kind::stacked_areas, Chart::Kind::bars,
                          Chart::Kind::stacked_bars}) {
    body.chart(
        {.kind = kind,
         .title = tag,
         .x_label = "time (s)",
         .y_label = "jobs",
         .categories = {"a", "b", "c"},
         .series = {{"one", {1, NAN, 3}, {0, 1, 2}}, {"two", {2, 1, 2}, {0, 1, 2}, {1, 0, 1}}},
         .marks = {{"down", 0.5, 1}}});
  }
  body.gantt("Few", gantt_of(3, 60), {{"slow", 20, INFINITY}});
  Body inner;
  inner.gantt("Many", gantt_of(100, 5000));
  body.choice("Run", {{tag, Body::from_json(inner.json())}, {"empty", {}}});
  body.custom("shout", R"("hello")");
  page.script = R"(gridq.blocks.shout = ({data}) => gridq.element("em", "", data + "!");)";

  const testing::Sandbox sandbox;
  sandbox.write("page.html", page.html());
  const std::string shown = testing::browse(sandbox, "page.html");
  const std::string text =
      R"(&lt;/script&gt;&lt;img src=x onerror=console.error(1)&gt;&lt;!--\xff)";
  for (const std::string element : {"h1", "h2", "td", "figcaption", "option"}) {
    EXPECT_THAT(shown, HasSubstr(fmt::format("{}</{}>", text, element)));
  }
  EXPECT_THAT(shown, HasSubstr("3 more rows are not shown."));
  EXPECT_THAT(shown, HasSubstr("<em>hello!</em>"));
  EXPECT_THAT(shown, Not(::testing::ContainsRegex(R"(aria-label="[^"]*"></canvas>)")))
      << "Chart.js gives a size to each canvas that it draws";
}

TEST(Page, InABrowserAScriptErrorFailsTheTestThatLoadsIt) {
  const testing::Sandbox sandbox;
  sandbox.write("page.html", Page{.script = "missing();"}.html());
  EXPECT_NONFATAL_FAILURE(testing::browse(sandbox, "page.html"), "missing is not defined");
}

}  // namespace
}  // namespace gridq::web
