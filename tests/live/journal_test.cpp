// The journal on a real SQLite file, without a running grid.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "live/journal/sqlite_journal.hpp"
#include "live/system/loop.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::live {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// While it lives, no file of this process can be written to.
class UnwritableDisk {
 public:
  UnwritableDisk() {
    std::signal(SIGXFSZ, SIG_IGN);
    ::getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit none{0, usual_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &none);
  }
  ~UnwritableDisk() { ::setrlimit(RLIMIT_FSIZE, &usual_); }

 private:
  rlimit usual_{};
};

class JournalFile : public ::testing::Test {
 protected:
  JournalFile() { reopen(); }

  /// What was not committed is lost, as in a crash.
  std::vector<ResumedJob> reopen() {
    close();
    store.emplace(disk, box.path() / "db");
    journal.emplace(*store);
    std::vector<ResumedJob> resumed;
    journal->replay(Classes{}, [&](ResumedJob job) { resumed.push_back(std::move(job)); });
    return resumed;
  }

  void close() {
    journal.reset();
    store.reset();
  }

  JobId offer(const std::string& token) {
    return journal->add(token, {.terms = {.name = "needle", .tasks = {{1, 10}}}}, {},
                        [this](JobId job) { accepted.push_back(job); });
  }

  JobId add(const std::string& token) {
    const JobId job = offer(token);
    store->flush();
    return job;
  }

  void expect_refused_untouched(const std::string& cause) {
    const std::string before = box.read("db");
    EXPECT_THAT([&] { reopen(); }, ThrowsMessage<JournalError>(HasSubstr(cause)));
    close();
    EXPECT_TRUE(box.read("db") == before);
  }

  testing::Sandbox box;
  Loop loop;
  DiskThreads disk{loop};
  std::optional<Store> store;
  std::optional<SqliteJournal> journal;
  std::vector<JobId> accepted;
};

TEST_F(JournalFile, KeepsWhatWasCommittedAndNothingElse) {
  const JobId job = add("first");
  journal->record({.job = job, .tasks = {1, 3}, .state = TaskState::cancelled});
  journal->record({.job = job, .tasks = {4, 4}, .state = TaskState::running, .under_way = true});
  store->flush();
  offer("second");

  const std::vector<ResumedJob> resumed = reopen();
  ASSERT_EQ(resumed.size(), 1);
  EXPECT_EQ(resumed[0].fresh.ranges(), (std::vector<TaskRange>{{5, 10}}));
  EXPECT_EQ(resumed[0].tried.size(), 1);
  EXPECT_FALSE(resumed[0].all_succeeded);
}

TEST_F(JournalFile, AFailedCommitDropsNewJobsAndKeepsOutcomesForTheNext) {
  const JobId job = add("first");
  bool durable = false;
  {
    const UnwritableDisk full;
    journal->record({.job = job, .tasks = {1, 3}, .state = TaskState::completed});
    journal->when_durable([&] { durable = true; });
    add("second");
    store->flush();
  }
  EXPECT_TRUE(store->trouble());
  EXPECT_FALSE(durable);
  EXPECT_FALSE(journal->job_with("second"));

  store->flush();
  EXPECT_FALSE(store->trouble());
  EXPECT_TRUE(durable);
  EXPECT_EQ(accepted, std::vector{job});
  const std::vector<ResumedJob> resumed = reopen();
  ASSERT_EQ(resumed.size(), 1);
  EXPECT_EQ(resumed[0].fresh.ranges(), (std::vector<TaskRange>{{4, 10}}));
}

TEST_F(JournalFile, ATornTailOfTheLogIsDropped) {
  add("first");
  add("second");
  const std::string file = box.read("db");
  const std::string log = box.read("db-wal");
  close();
  box.write("db", file);
  box.write("db-wal", log.substr(0, log.size() - 100));
  EXPECT_EQ(reopen().size(), 1);
}

TEST_F(JournalFile, ANewerSchemaIsRefusedUntouched) {
  close();
  Database{box.path() / "db"}.run_script("PRAGMA user_version = 999");
  const std::string log = box.read("db-wal");
  expect_refused_untouched("a later gridq wrote it (schema 999");
  EXPECT_TRUE(box.read("db-wal") == log);
}

TEST_F(JournalFile, APageOfZerosIsRefusedUntouchedWithItsOffset) {
  add("first");
  close();
  std::string bytes = box.read("db");
  const std::size_t page = bytes.find("needle") / 4096 * 4096;
  box.write("db", bytes.replace(page, 4096, 4096, '\0'));
  expect_refused_untouched("near byte " + std::to_string(page));
}

TEST_F(JournalFile, OneChangedByteInARecordIsNoticed) {
  add("first");
  close();
  std::string bytes = box.read("db");
  box.write("db", bytes.replace(bytes.find("needle"), 1, "N"));
  expect_refused_untouched("fails its checksum");
}

TEST_F(JournalFile, AnEmptiedOrForeignFileIsNotTakenForANewJournal) {
  close();
  box.write("db", "");
  expect_refused_untouched("it is empty");
  box.write("db", std::string(9000, 'x'));
  expect_refused_untouched("gridq salvage");
}

}  // namespace
}  // namespace gridq::live
