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

Store::Store(Clock& clock, const std::filesystem::path& file)
    : clock_(clock), database_(created_if_absent(file)), files_(opened_journal(database_, file)) {
  // Nothing then goes to the disk before the commit, so only the commit can find it full.
  database_.run_script("PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY");
}

void Store::begin() {
  if (!database_.in_transaction()) {
    database_.run(Statement{"BEGIN"});
    commit_soon();
  }
}

void Store::commit_soon() { commit_.ring_by(std::max(clock_.now(), tried_ + between_commits)); }

Statement Store::run(Statement statement) {
  begin();
  database_.run(statement);
  return statement;
}

void Store::when_durable(Action then) { when_tried(std::move(then), {}); }

void Store::when_tried(Action if_durable, Action otherwise) {
  if (!database_.in_transaction()) {
    clock_.at(clock_.now(), std::move(if_durable));
    return;
  }
  if (otherwise) {
    commit_soon();
  }
  waiting_.push_back({std::move(if_durable), std::move(otherwise)});
}

void Store::commit() {
  if (!database_.in_transaction()) {
    return;
  }
  for (const Action& write_now : before_commit_) {
    write_now();
  }
  check_files();
  try {
    database_.run(Statement{"COMMIT"});
  } catch (const JournalDamage&) {
    throw;
  } catch (const JournalError& error) {
    hold_back(error);
    files_.note_own_write();
    return;
  }
  files_.note_own_write();
  check_files();
  tried_ = clock_.now();
  kept_.clear();
  if (std::exchange(trouble_, std::nullopt)) {
    log::info("the journal holds everything again");
  }
  for (const Waiter& waiter : std::exchange(waiting_, {})) {
    waiter.if_durable();
  }
  for (const Action& action : on_commit_) {
    action();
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

void Store::hold_back(const JournalError& error) {
  if (!trouble_) {
    log::warn("cannot store anything, and keeps trying: {}", error.what());
  }
  trouble_ = error.what();
  // SQLite may or may not have rolled back by itself.
  database_.run_script(database_.in_transaction() ? "ROLLBACK; BEGIN" : "BEGIN");
  for (const Statement& statement : kept_) {
    database_.run(statement);
  }
  tried_ = clock_.now();
  commit_.ring_by(tried_ + between_vain_commits);
  for (Waiter& waiter : std::exchange(waiting_, {})) {
    waiter.otherwise ? waiter.otherwise() : waiting_.push_back(std::move(waiter));
  }
}

}  // namespace gridq::live
