// A broker's database, with group commit. Writes gather in one transaction, which under load is
// committed once every few milliseconds, and then synced on a disk thread. While the disk takes no
// commit, they wait in memory, where queries see them.
#pragma once

#include <functional>

#include "agents/alarm.hpp"
#include "live/journal/database.hpp"
#include "live/journal/journal_files.hpp"
#include "live/journal/log_sync.hpp"

namespace gridq::live {

class Store {
 public:
  using Action = std::function<void()>;

  /// See `open_journal`.
  Store(DiskThreads& disk, const std::filesystem::path& file);

  /// It must do the same when it is run again after a failed commit.
  template <class... Values>
  void write(const char* sql, Values&&... values) {
    kept_.push_back(run(Statement{sql, std::forward<Values>(values)...}));
  }

  /// As `write`, but a failed commit undoes it. No `write` may depend on it until it is durable.
  template <class... Values>
  void offer(const char* sql, Values&&... values) {
    run(Statement{sql, std::forward<Values>(values)...});
  }

  template <class... Values>
  Database::Rows query(const char* sql, const Values&... values) const {
    return database_.query(sql, values...);
  }

  std::uint64_t last_row_id() const { return database_.last_row_id(); }
  [[noreturn]] void report_damage(std::string_view problem) const {
    database_.report_damage(problem);
  }

  /// Runs `then`, as an event of its own, once all that was written before is durable.
  void when_durable(Action then);
  /// Runs one of the two after the next try to commit.
  void when_tried(Action if_durable, Action otherwise);
  /// Runs `then` after the next try to commit, without waiting for the sync. What was committed
  /// outlasts the broker's crash, but not yet its machine's.
  void when_committed(Action then);
  /// Why the last commit failed, until one succeeds.
  const std::optional<std::string>& trouble() const { return trouble_; }

  /// Makes sure that a commit follows, for a writer that waits for `before_commit`.
  void begin();
  /// While it says no, writes wait for no others.
  void gather_while(std::function<bool()> is_busy) { is_busy_ = std::move(is_busy); }
  void before_commit(Action write_now) { before_commit_.push_back(std::move(write_now)); }
  void on_commit(Action action) { on_commit_.push_back(std::move(action)); }
  void on_durable(Action action) { on_durable_.push_back(std::move(action)); }
  /// Commits at once, and waits for the disk.
  void flush();
  /// Throws a JournalError, which must end the broker, if its files are no longer its own. No
  /// commit is acknowledged without this check.
  void check_files();

 private:
  struct Waiter {
    Action if_durable;
    /// Without it, the waiter stays for the next commit.
    Action otherwise;
  };

  Statement run(Statement statement);
  void commit_soon();
  void commit();
  std::optional<std::string> try_to_commit();
  void hand_to_sync();
  void hold_back(const std::string& problem);

  Clock& clock_;
  Database database_;
  JournalFiles files_;
  LogSync log_;
  /// The writes of the open transaction.
  std::vector<Statement> kept_;
  std::vector<Waiter> waiting_;
  std::vector<Action> readers_;
  std::vector<Action> before_commit_;
  std::vector<Action> on_commit_;
  std::vector<Action> on_durable_;
  std::optional<std::string> trouble_;
  Time tried_;
  std::function<bool()> is_busy_ = [] { return true; };
  Alarm commit_{clock_, [this] { commit(); }};
};

}  // namespace gridq::live
