#include "live/journal/schema.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <fstream>

#include "live/system/file.hpp"

namespace gridq::live {
namespace {

/// Entry n leads from version n to n + 1. Add to the end; never change one that was released.
/// Each blob is the Cap'n Proto struct that its comment names.
constexpr std::array migrations{R"(
  CREATE TABLE journal (id INTEGER NOT NULL);
  INSERT INTO journal VALUES (random());

  CREATE TABLE jobs (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    token  TEXT NOT NULL UNIQUE,
    user   TEXT NOT NULL,
    boot   TEXT NOT NULL,            -- The machine's boot in which it was submitted,
    uptime REAL NOT NULL,            -- and how many seconds into it.
    held   TEXT NOT NULL,            -- Its folder under held/, if any. Its retries share that.
    closed REAL NOT NULL DEFAULT 0,  -- Seconds since 1970.
    info   BLOB NOT NULL             -- JobInfo; its counts hold once the job is closed.
  );
  CREATE INDEX jobs_by_closing ON jobs (closed);
  CREATE INDEX jobs_by_folder ON jobs (held) WHERE held != '';

  -- Jobs that are gone, but whose tasks and files are still being removed.
  CREATE TABLE pruned (
    job  INTEGER PRIMARY KEY,
    held TEXT NOT NULL
  );

  CREATE TABLE orders (
    job  INTEGER PRIMARY KEY,
    body BLOB NOT NULL  -- Order
  );

  -- A task that has neither been placed nor ended has no row.
  CREATE TABLE tasks (
    job    INTEGER NOT NULL,
    first  INTEGER NOT NULL,
    record BLOB NOT NULL,  -- TaskRecord
    PRIMARY KEY (job, first)
  ) WITHOUT ROWID;

  CREATE TABLE peers (
    name    TEXT PRIMARY KEY,
    role    INTEGER NOT NULL,
    key     TEXT NOT NULL,
    invited INTEGER NOT NULL,
    revoked INTEGER NOT NULL,
    drained INTEGER NOT NULL
  );
)",
                                R"(
  CREATE TABLE services (
    name TEXT PRIMARY KEY,
    spec BLOB NOT NULL  -- ServiceSpec
  );

  -- It has one row, or none while the defaults hold.
  CREATE TABLE rescheduling (
    id       INTEGER PRIMARY KEY,
    settings BLOB NOT NULL  -- Rescheduling
  );
)",
                                R"(
  CREATE TABLE history (
    id     INTEGER PRIMARY KEY,
    name   TEXT NOT NULL,
    record BLOB NOT NULL  -- HistoryRecord
  );
  CREATE INDEX history_by_name ON history (name);

  -- The trained classifiers, and the token of the last import.
  CREATE TABLE history_notes (
    subject TEXT PRIMARY KEY,
    text    BLOB NOT NULL
  );
)",
                                R"(
  -- Attempts that ran, and were then cancelled, lost or tried again.
  CREATE TABLE cut_short (
    id     INTEGER PRIMARY KEY,
    record BLOB NOT NULL  -- HistoryRecord
  );

  -- Each user's recent use, and whether starts are paused.
  CREATE TABLE sharing (
    subject TEXT PRIMARY KEY,
    text    BLOB NOT NULL
  );
)",
                                R"(
  CREATE TABLE events (
    last  INTEGER PRIMARY KEY,  -- The number of its last event,
    time  REAL NOT NULL,        -- and when that was.
    batch BLOB NOT NULL         -- EventBatch
  );
)",
                                R"(
  CREATE TABLE pools (
    name   TEXT PRIMARY KEY,
    time   REAL NOT NULL,  -- When it was stored, in seconds since 1970.
    record BLOB NOT NULL   -- PoolRecord
  );
)"};

std::uint64_t pragma(const Database& database, const char* question) {
  Database::Rows row = database.query(question);
  row.next();
  return row.number(0);
}

void migrate(Database& database, std::uint64_t from, std::uint64_t to) {
  for (std::uint64_t version = from; version < to; ++version) {
    database.run_script(fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT",
                                    migrations.at(version), version + 1));
  }
}

void check_structure(const Database& database) {
  Database::Rows row = database.query("PRAGMA quick_check(1)");
  row.next();
  const std::string finding = row.bytes(0);
  if (finding == "ok") {
    return;
  }
  std::string problem = finding.substr(finding.rfind('\n') + 1);
  const std::size_t page_size = pragma(database, "PRAGMA page_size");
  const std::size_t word = problem.find("age ");  // "Page 7: …" or "On tree page 7 cell 0: …"
  if (const std::uint64_t page =
          word == std::string::npos ? 0 : std::strtoull(&problem[word + 4], nullptr, 10);
      page > 0) {
    problem = fmt::format("near byte {} ({})", (page - 1) * page_size, problem);
  }
  database.report_damage(problem);
}

/// The header of a file that has ever had a write-ahead log says so. A backup's does not.
bool is_without_log(const fs::path& file) {
  constexpr std::streamoff write_version = 18;
  return std::ifstream{file, std::ios::binary}.seekg(write_version).get() == 1;
}

}  // namespace

void create_journal(const std::filesystem::path& file, std::uint64_t version) {
  std::filesystem::remove(file);
  Database database{file};
  database.run_script("PRAGMA auto_vacuum = INCREMENTAL");  // Possible only before any table.
  migrate(database, 0, version);
}

const std::filesystem::path& created_if_absent(const std::filesystem::path& file) {
  const std::string name = file;
  if (!std::filesystem::exists(file)) {
    create_journal(name + ".new", migrations.size());
    std::filesystem::remove(name + "-wal");  // It belongs to a journal that was moved away.
    std::filesystem::rename(name + ".new", file);
  } else if (std::filesystem::exists(name + "-wal") && is_without_log(file)) {
    // SQLite would apply it to the backup that has taken its journal's place.
    std::filesystem::rename(name + "-wal", name + "-wal.replaced");
  }
  return file;
}

std::uint64_t schema_version(const Database& database, const std::filesystem::path& file) {
  // Asked first, since SQLite deletes the log of an empty database.
  if (std::filesystem::is_empty(file)) {
    database.report_damage("it is empty");
  }
  const std::uint64_t found = pragma(database, "PRAGMA user_version");
  if (found == 0) {
    database.report_damage("it has no schema version");
  }
  if (found > migrations.size()) {
    throw JournalError(
        fmt::format("{}: a later gridq wrote it (schema {}; this one knows {}); upgrade",
                    file.string(), found, migrations.size()));
  }
  return found;
}

void open_journal(Database& database, const std::filesystem::path& file) {
  const std::uint64_t found = schema_version(database, file);
  check_structure(database);
  database.adopt();
  // SQLite does not support its write-ahead log on a network file system.
  database.run_script(fmt::format(
      "PRAGMA journal_mode = {}; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 5000000",
      is_on_network(file) ? "TRUNCATE" : "WAL"));
  migrate(database, found, migrations.size());
  pragma(database, "PRAGMA user_version");  // SQLite opens a new log only when it next reads.
}

}  // namespace gridq::live
