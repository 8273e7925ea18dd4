#include "history/csv.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/input_errors.hpp"

namespace gridq {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

HistoryRecord first_in(const std::string& text) { return parse_history(text, "h.csv").at(0); }

std::string history_refusal(const std::string& text) {
  return testing::refusal_of([&] { parse_history(text, "h.csv"); });
}

TEST(HistoryCsv, ARowHoldsEveryFieldAndReadsBack) {
  const HistoryRecord record{{JobId{7}, 3},
                             "zip",
                             "pack",
                             "fast",
                             {2, Bytes{100}, 1},
                             {"gpu", "x"},
                             Bytes{1000},
                             Bytes{1020},
                             Bytes{30},
                             1.5,
                             Duration{9},
                             Duration{0.5},
                             Duration{6},
                             TaskState::failed,
                             {Duration{4}, Duration{3}, Bytes{80}, Bytes{60}, Duration{2}},
                             "gr1",
                             Bytes{4000},
                             16,
                             8,
                             "least-load",
                             {{"gr1", 0.25}, {"gr2", 1}},
                             "ann",
                             Duration{60},
                             {JobId{4}, JobId{5}},
                             true,
                             0.25,
                             20};
  const std::string row =
      "zip,pack,0.7500,60,1000,4.000000,4000,16,8,gr1,7.3,fast,failed,1.500000,9.000000,0.500000,"
      "6.000000,0.500000,80,1020,30,2,100,1,gpu x,least-load,gr1=0.25 gr2=1,ann,60.000000,4 "
      "5,1,0.25,20\n";
  EXPECT_EQ(history_row(record), row);
  EXPECT_EQ(history_row(first_in(history_header() + row)), row);
}

TEST(HistoryCsv, AFormulaStaysTextAndComesBackUnchanged) {
  for (const std::string name : {"=1+1", "+a", "-a", "@SUM(A1)", "'=guarded", "=a,\"b\"\nc"}) {
    const std::string row = history_row({.name = name, .type = name, .resource = name});
    EXPECT_THAT(row, ::testing::ContainsRegex("^\"?'")) << name;
    const HistoryRecord back = first_in(history_header() + row);
    EXPECT_THAT((std::vector{back.name, back.type, back.resource}), ::testing::Each(name));
  }
  EXPECT_THAT(history_row({.name = "'plain"}), StartsWith("'plain,"));
}

TEST(HistoryCsv, ReadsThePapersHeadingsAndPercentages) {
  const HistoryRecord record = first_in(
      "JobName;JobType;AverageCPUUtilization;AverageMemoryUtilization;SizeOfInputFile;"
      "TotalJobExecutionTime;Memory;NumberOfProcessors;NumberOfCores;NodeNumber\r\n"
      "bzip2;compress;50;12,5;2MB;1,5;8GB;2;4;3\r\n");
  EXPECT_EQ(record.usage.cpu, Duration{0.75});
  EXPECT_EQ(record.usage.mean_memory, Bytes{1'000'000'000});
  EXPECT_EQ(record.data_size, Bytes{2'000'000});
  EXPECT_THAT((std::vector{record.resource, record.placement}), ElementsAre("3", "least-load"));
}

TEST(HistoryCsv, RefusesABadCellWithItsLineAndColumn) {
  EXPECT_THAT(history_refusal("name,resource\na,b\n"), HasSubstr("run_time"));
  for (const auto& [column, cell] :
       std::vector<std::pair<std::string, std::string>>{{"input_size", "-1"},
                                                        {"input_size", "big"},
                                                        {"mean_cpu", "nan"},
                                                        {"cpus", "1.5"},
                                                        {"state", "done"},
                                                        {"id", "1.2.3"},
                                                        {"loads", "gr1"},
                                                        {"response", "inf"}}) {
    EXPECT_THAT(
        history_refusal(fmt::format("name,resource,run_time,{}\na,b,1,\na,b,1,{}", column, cell)),
        AllOf(HasSubstr("h.csv:3"), HasSubstr(column)));
  }
  EXPECT_THAT(history_refusal("name,resource,run_time\na,,1\n"), HasSubstr("resource"));
}

}  // namespace
}  // namespace gridq
