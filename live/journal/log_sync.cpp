#include "live/journal/log_sync.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "live/journal/database.hpp"

namespace gridq::live {
namespace {

void sync_log(const File& log) {
  try {
    log.sync();
  } catch (const std::system_error& error) {
    throw JournalError(
        fmt::format("the disk has failed the journal ({}), so the broker has ended", error.what()));
  }
}

}  // namespace

LogSync::LogSync(DiskThreads& disk, const std::optional<fs::path>& log, Action check)
    : queue_(disk), check_(std::move(check)) {
  if (log) {
    log_ = std::make_shared<const File>(*log, O_RDONLY);
    sync_log(*log_);  // The last broker may have died between a commit and its sync.
  }
}

void LogSync::when_synced(Action then) {
  waiters_.emplace_back(commits_, std::move(then));
  start_.ring_soon();
}

void LogSync::sync_now() {
  if (log_) {
    sync_log(*log_);
  }
  on_synced(commits_);
}

void LogSync::start() {
  if (under_way_) {
    return;
  }
  if (!log_ || synced_ == commits_) {
    on_synced(commits_);
    return;
  }
  under_way_ = true;
  queue_.run([log = log_] { sync_log(*log); },
             [this, commits = commits_](const std::exception_ptr& error) {
               if (error) {
                 std::rethrow_exception(error);
               }
               under_way_ = false;
               on_synced(commits);
               if (synced_ < commits_) {
                 start();
               }
             });
}

void LogSync::on_synced(std::uint64_t commits) {
  if (commits > synced_) {
    check_();
    synced_ = commits;
  }
  const auto first_later =
      std::ranges::find_if(waiters_, [this](const auto& waiter) { return waiter.first > synced_; });
  for (auto due = first_later - waiters_.begin(); due > 0; --due) {
    const Action then = std::move(waiters_.front().second);
    waiters_.pop_front();
    then();
  }
}

}  // namespace gridq::live
