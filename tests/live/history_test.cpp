// A live grid's history: what it records, keeps, imports and learns.
#include "live/journal/sqlite_history.hpp"
#include "live/system/load_gauge.hpp"
#include "live/system/loop.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using LiveHistory = LiveGrid;

TEST_F(LiveHistory, RecordsWhatTheKernelCountedAndOutlivesTheJobs) {
  EXPECT_EQ(run(R"sh(grid <<<$'keep_jobs = 1\n[resource.r]\ncores = 1\nmemory = "1GB"'
                     head -c 1234 /dev/zero >data
                     gridq run --name hoard --type test --input data -- \
                       sh -c 'head -c 50000000 /dev/zero | tail | sleep 1'
                     gridq run -- timeout 0.3 sh -c 'while :; do :; done' || true
                     gridq run -- true
                     forgotten() { ! gridq jobs 1; }
                     await forgotten
                     gridq down; gridq up --detach
                     gridq history --json | jq -c '
                       (.[0] | [.name, .type, .input_size, .resource, .node_cores, .node_memory,
                                .node_processors > 0, .run_time > 1, .mean_cpu < 0.5,
                                .mean_memory > 15e6 and .mean_memory < 60e6]),
                       (.[1] | [.state, .mean_cpu > 0.05, .mean_memory < 15e6])')sh"),
            R"(["hoard","test",1234,"r",1,1000000000,true,true,true,true]
["failed",true,true]
)");
}

TEST_F(LiveHistory, EachTaskHasTheSizeOfItsOwnFiles) {
  EXPECT_EQ(run(R"sh(mkdir all; for size in 10 200 3000; do head -c $size /dev/zero >all/$size; done
                     sizes() { gridq history --json --name "$1" | jq -c 'sort_by(.id) | map(.input_size)'; }
                     gridq submit --wait --array 10,200,3000 -- cksum all/{} all/10 >/dev/null
                     gridq submit --wait --array 10,200 --input all/{} -- true >/dev/null
                     gridq run --input all -- ls >/dev/null
                     sizes cksum; sizes true; sizes ls)sh"),
            "[20,210,3010]\n[10,200]\n[3210]\n");
}

TEST_F(LiveHistory, AnExportImportsWholeOnceAndABadFileNotAtAll) {
  EXPECT_THAT(run(R"sh(gridq submit --wait --name '=cmd|calc' --array 1-3 -- true
                       gridq history export first.csv
                       gridq history import first.csv
                       export GRIDQ_DIR=$PWD/state2
                       gridq history import first.csv
                       gridq history export | cmp - first.csv
                       cut -d, -f1 first.csv | tail -1
                       code gridq history import - <<<$'name,resource,run_time\na,r,1\nb,r,soon'
                       gridq history --json | jq -c 'map(.name) | unique')sh"),
              AllOf(HasSubstr("Imported 0 of 3"), HasSubstr("Imported 3 of 3"),
                    HasSubstr("\"'=cmd|calc\"\n"), HasSubstr(":3: run_time"),
                    HasSubstr("[2]\n[\"=cmd|calc\"]\n")));
}

TEST_F(LiveHistory, TrainedClassifiersReachARunningBrokerAndOutlastARestart) {
  EXPECT_THAT(
      run(R"sh(grid <<<$'placement = "svm"\n[resource.a]\ncores = 1\n[resource.b]\ncores = 1'
               where() { gridq run --name "$1" -- printenv GRIDQ_RESOURCE; }
               agent main remark
               code gridq history train
               { echo name,resource,run_time; for i in {1..30}; do echo "left,a,$i"; echo "right,b,$i"; done; } >old.csv
               gridq history import old.csv
               gridq history train --json | jq -c '.classifiers | [.held_out, .mlp.accuracy, .svm.accuracy] | map(. + 0)'
               echo $(where left; where left; where left; where right; where right; where right)
               gridq down; sed -i s/svm/mlp/ grid.toml; gridq up --detach
               echo $(where right; where right; where right; where left; where left; where left))sh"),
      AllOf(HasSubstr("too little history, so it places as least-load"),
            HasSubstr("fall back on least-load.\n"),
            HasSubstr("[15,1,1]\na a a b b b\nb b b a a a\n")));
}

std::vector<std::string> remembered(const live::SqliteHistory& book, const QueryHistory& recall) {
  std::vector<std::string> ids;
  for (const HistoryRecord& record : book.page(recall).records) {
    ids.push_back(record.name + std::to_string(record.task.task));
  }
  return ids;
}

TEST(SqliteHistory, AHugeArrayPushesOutOnlyItsOwnTasks) {
  const Sandbox box;
  live::Loop loop;
  live::DiskThreads disk{loop};
  live::Store store{disk, box.path() / "journal.db"};
  live::SqliteHistory book{store, 100};
  book.add({.name = "rare"});
  for (std::uint32_t task = 1; task <= 1000; ++task) {
    book.add({.task = {JobId{2}, task}, .name = "many"});
  }
  EXPECT_THAT(book.page({}).records.size(), AllOf(::testing::Gt(90), ::testing::Le(100)));
  EXPECT_THAT(remembered(book, {.names = {"rare"}}), ElementsAre("rare0"));
  EXPECT_THAT(remembered(book, {.latest = 2}), ElementsAre("many999", "many1000"));

  for (int job = 0; job < 300; ++job) {
    book.add({.name = std::to_string(job)});
  }
  EXPECT_THAT(remembered(book, {.names = {"rare", "many", "299"}}), ElementsAre("2990"));
}

TEST(LoadGauge, ReadsTheUseSinceItsLastReading) {
  const Sandbox box;
  box.write("proc/stat", "cpu  100 0 100 700 100 0 0 0 50 0\ncpu0 1 1 1 1\n");
  box.write("proc/meminfo", "MemTotal:    1000 kB\nMemFree:  100 kB\nMemAvailable:   750 kB\n");
  live::LoadGauge gauge{box.path()};
  box.write("proc/stat", "cpu  150 0 125 720 105 0 0 0 99 0\n");
  EXPECT_THAT(gauge.read(Time{5}), ::testing::FieldsAre(0.75, 0.25));
}

}  // namespace
}  // namespace gridq::testing
