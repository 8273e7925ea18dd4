#include "live/desk/schema.hpp"

#include <fmt/core.h>

#include <array>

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
    closed INTEGER NOT NULL DEFAULT 0,
    info   BLOB NOT NULL  -- JobInfo; its counts hold once the job is closed
  );
  CREATE INDEX open_jobs ON jobs (id) WHERE closed = 0;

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
)"};

std::uint64_t version_of(const Database& database) {
  Database::Rows rows = database.query("PRAGMA user_version");
  rows.next();
  return rows.number(0);
}

}  // namespace

void migrate(Database& database, const std::filesystem::path& file) {
  const std::uint64_t found = version_of(database);
  if (found > migrations.size()) {
    throw JournalError(
        fmt::format("{}: a later gridq wrote it (schema {}; this one knows {}); upgrade",
                    file.string(), found, migrations.size()));
  }
  database.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  for (std::uint64_t version = found; version < migrations.size(); ++version) {
    database.run_script(fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT",
                                    migrations.at(version), version + 1));
  }
}

}  // namespace gridq::live
