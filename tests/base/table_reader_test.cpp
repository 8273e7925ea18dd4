#include "base/table_reader.hpp"

#include <gmock/gmock.h>

#include "tests/support/input_errors.hpp"

namespace gridq {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Each row as "line:name/size".
std::vector<std::string> rows_of(const std::string& text) {
  TableReader table{text, "t.csv", {{{"name", "job_name"}, true}, {{"size"}}}};
  std::vector<std::string> rows;
  while (table.next()) {
    rows.push_back(std::to_string(table.origin().line) + ":" +
                   std::string{table.cell(*table.column("name"))} + "/" +
                   (table.column("size") ? table.decimal(*table.column("size")) : ""));
  }
  return rows;
}

std::string refusal_of(const std::string& text) {
  return testing::refusal_of([&] { rows_of(text); });
}

TEST(TableReader, ReadsEverySeparatorAndLineEnding) {
  for (const char* text : {"name,size\na,1\n", "name;size\r\na;1\r\n", "name\tsize\ra\t1",
                           "\xEF\xBB\xBFname,size\na,1"}) {
    EXPECT_THAT(rows_of(text), ElementsAre("2:a/1")) << text;
  }
  EXPECT_THAT(rows_of("\xFF\xFEn\0a\0m\0e\0\n\0\xE9\0"s), ElementsAre("2:é/"));
}

TEST(TableReader, FindsHeadingsInAnyCaseOrderAndSpelling) {
  EXPECT_THAT(rows_of(" SIZE , Job Name \n 1 , a\xC2\xA0 \n"), ElementsAre("2:a/1"));
}

TEST(TableReader, SkipsTitlesBlankRowsAndComments) {
  EXPECT_THAT(rows_of("Name\n\"Plan, 2nd\n\nname;size;\n;;\n# old\na;1;;\n\n#b;2\n"),
              ElementsAre("7:a/1", "9:#b/2"));
}

TEST(TableReader, QuotesHoldSeparatorsQuotesAndLineBreaks) {
  EXPECT_THAT(rows_of("name,size\n\"a,\"\"b\"\"\nc\" ,\"1\"\r\n5\" disk,2\n"),
              ElementsAre("2:a,\"b\"\nc/1", "4:5\" disk/2"));
}

TEST(TableReader, AShortRowEndsInEmptyCells) {
  EXPECT_THAT(rows_of("name,size\na\n"), ElementsAre("2:a/"));
}

TEST(TableReader, ReadsADecimalCommaUnlessItMayMarkThousands) {
  EXPECT_THAT(rows_of("name;size\na;1,5GiB\nb;0,125\n"), ElementsAre("2:a/1.5GiB", "3:b/0.125"));
  EXPECT_THAT(refusal_of("name;size\na;1,024\n"),
              HasSubstr("t.csv:2: size: the comma in \"1,024\""));
}

TEST(TableReader, RefusesAPointThatMayMarkThousandsOnlyAmongSemicolons) {
  for (const char* text : {"name;size\na;1.130\nb;95\n", "name;size\na;1.130\nb;2,5\n"}) {
    EXPECT_THAT(refusal_of(text), HasSubstr("t.csv:2: size: the point in \"1.130\""));
  }
  EXPECT_THAT(rows_of("name;size\na;1.130\nb;\"0.850\"\n"), ElementsAre("2:a/1.130", "3:b/0.850"));
  EXPECT_THAT(rows_of("name;size\na;1.1300\n"), ElementsAre("2:a/1.1300"));
  EXPECT_THAT(rows_of("name,size\na,1.130\n"), ElementsAre("2:a/1.130"));
}

TEST(TableReader, SkipsTheFenceOfATablePastedFromMarkdown) {
  EXPECT_THAT(rows_of("```csv\nname,size\na,1\n```\n"), ElementsAre("3:a/1"));
}

TEST(TableReader, RefusesWhatItCannotReadForSure) {
  EXPECT_THAT(refusal_of(""), HasSubstr("t.csv: no header found; it needs \"name\""));
  EXPECT_THAT(refusal_of("name size\na 1\n"), HasSubstr("no header found"));
  EXPECT_THAT(refusal_of("name,x;name\n"), HasSubstr("t.csv:1: the header mixes separators"));
  EXPECT_THAT(refusal_of("name,Job-Name\n"), HasSubstr("\"name\" and \"Job-Name\" mean the same"));
  EXPECT_THAT(refusal_of("name,size\na,1,5\n"), HasSubstr("t.csv:2: the row has 3 cells"));
  EXPECT_THAT(refusal_of("name,size\n\n\"a,1\nb,2\n"), HasSubstr("t.csv:3: a quoted cell"));
  EXPECT_THAT(refusal_of("PK\3\4\0"s), HasSubstr("this is not text"));
}

TEST(CsvCell, KeepsTextFromBecomingAFormulaOrTwoCells) {
  EXPECT_EQ(csv_cell("web-1"), "web-1");
  EXPECT_EQ(csv_cell("a,\"b\""), R"("a,""b""")");
  EXPECT_EQ(csv_cell("=1+1"), R"("'=1+1")");
}

}  // namespace
}  // namespace gridq
