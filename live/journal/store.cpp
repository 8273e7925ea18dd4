#include "live/journal/store.hpp"

#include <algorithm>

#include "live/journal/schema.hpp"
#include "live/system/log.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_commits{0.008};
constexpr Duration between_vain_commits{0.5};

const fs::path& opened_journal(Database& database, const fs::path& file) {
  open_journal(database, file);
  return file;
}

}  // namespace

Store::Store(DiskThreads& disk, const std::filesystem::path& file)
    : clock_(disk.loop()),
      database_(created_if_absent(file)),
      files_(opened_journal(database_, file)),
      log_(disk, files_.log(), [this] { check_files(); }) {
  if (files_.log()) {
    database_.run_script("PRAGMA synchronous = NORMAL");  // It leaves each commit's sync to log_.
  }
  // Nothing then goes to the disk before the commit, so only the commit can find it full.
  database_.run_script("PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY");
}

void Store::begin() {
  if (!database_.in_transaction()) {
    database_.run(Statement{"BEGIN"});
    commit_soon();
  }
}

void Store::commit_soon() {
  const bool gathers = trouble_ || is_busy_();
  commit_.ring_by(gathers ? std::max(clock_.now(), tried_ + between_commits) : clock_.now());
}

Statement Store::run(Statement statement) {
  begin();
  database_.run(statement);
  return statement;
}

void Store::when_durable(Action then) { when_tried(std::move(then), {}); }

void Store::when_tried(Action if_durable, Action otherwise) {
  if (!database_.in_transaction()) {
    log_.when_synced(std::move(if_durable));
    return;
  }
  if (otherwise) {
    // A client waits. Those that come while the disk syncs share the next commit.
    trouble_ ? commit_soon() : log_.when_synced([this] { commit_.ring_soon(); });
  }
  waiting_.push_back({std::move(if_durable), std::move(otherwise)});
}

void Store::when_committed(Action then) {
  if (!database_.in_transaction()) {
    clock_.at(clock_.now(), std::move(then));
    return;
  }
  commit_soon();
  readers_.push_back(std::move(then));
}

void Store::flush() {
  commit();
  log_.sync_now();
}

void Store::commit() {
  if (!database_.in_transaction()) {
    return;
  }
  for (const Action& write_now : before_commit_) {
    write_now();
  }
  check_files();
  const std::optional<std::string> problem = try_to_commit();
  files_.note_own_write();
  tried_ = clock_.now();
  problem ? hold_back(*problem) : hand_to_sync();
  for (const Action& reader : std::exchange(readers_, {})) {
    reader();
  }
}

std::optional<std::string> Store::try_to_commit() {
  try {
    database_.run(Statement{"COMMIT"});
    return std::nullopt;
  } catch (const JournalDamage&) {
    throw;
  } catch (const JournalError& error) {
    return error.what();
  }
}

void Store::hand_to_sync() {
  kept_.clear();
  if (std::exchange(trouble_, std::nullopt)) {
    log::info("the journal holds everything again");
  }
  for (const Action& action : on_commit_) {
    action();
  }
  log_.note_commit();
  for (Waiter& waiter : std::exchange(waiting_, {})) {
    log_.when_synced(std::move(waiter.if_durable));
  }
  for (const Action& action : on_durable_) {
    log_.when_synced(action);
  }
}

void Store::check_files() {
  const bool gone = files_.are_gone();
  if (!gone && !files_.are_overwritten()) {
    return;
  }
  database_.disown();
  if (gone) {
    // A journal that was only moved gets its last commits, and its successor gets none of them.
    database_.run_script(fmt::format("{}PRAGMA wal_checkpoint(TRUNCATE)",
                                     database_.in_transaction() ? "ROLLBACK; " : ""));
  }
  throw JournalError(files_.path().string() +
                     " was deleted or replaced while the broker ran, so the broker has ended");
}

void Store::hold_back(const std::string& problem) {
  if (!trouble_) {
    log::warn("cannot store anything, and keeps trying: {}", problem);
  }
  trouble_ = problem;
  // SQLite may or may not have rolled back by itself.
  database_.run_script(database_.in_transaction() ? "ROLLBACK; BEGIN" : "BEGIN");
  for (const Statement& statement : kept_) {
    database_.run(statement);
  }
  commit_.ring_by(tried_ + between_vain_commits);
  for (Waiter& waiter : std::exchange(waiting_, {})) {
    waiter.otherwise ? waiter.otherwise() : waiting_.push_back(std::move(waiter));
  }
}

}  // namespace gridq::live
