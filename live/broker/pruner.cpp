#include "live/broker/pruner.hpp"

#include <malloc.h>

#include <algorithm>

#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

/// So that jobs which close together are pruned together.
constexpr Duration pruning_delay{1};
/// Of jobs in one slice. Rows of tasks are far cheaper.
constexpr std::size_t removals_per_slice = 500;
constexpr std::size_t rows_per_removal = 10;

std::uint64_t count(const Store& store, const char* question, const auto&... values) {
  Database::Rows row = store.query(question, values...);
  row.next();
  return row.number(0);
}

}  // namespace

Pruner::Pruner(Clock& clock, Store& store, const JobFiles& files, Retention retention)
    : clock_(clock),
      store_(store),
      files_(files),
      retention_(retention),
      closed_jobs_(count(store, "SELECT count(*) FROM jobs WHERE closed > 0")) {
  remove_abandoned_uploads();
  step_.ring_soon();
}

/// Those that were under way when a broker was killed.
void Pruner::remove_abandoned_uploads() const {
  std::error_code absent;
  for (const fs::path& folder : fs::directory_iterator{files_.held_folder(), absent}) {
    if (!is_held(folder.filename())) {
      remove_tree(folder);
    }
  }
}

bool Pruner::is_held(const std::string& folder) const {
  return count(store_, "SELECT count(*) FROM jobs WHERE held = ? AND held != ''", folder) > 0;
}

void Pruner::on_job_closed() {
  ++closed_jobs_;
  step_.ring_by(clock_.now() + pruning_delay);
}

void Pruner::step() {
  if (awaits_commit_ || awaits_disk_) {
    return;
  }
  if (!remove_remains() && !condemn_overdue() && !shrink_file()) {
    ::malloc_trim(0);
    return;
  }
  // Files go only once their job's going is durable.
  awaits_commit_ = true;
  store_.when_durable([this] {
    awaits_commit_ = false;
    step_.ring_soon();
  });
}

bool Pruner::condemn_overdue() {
  std::vector<JobId> overdue;
  for (auto rows = store_.query("SELECT id, closed FROM jobs WHERE closed > 0 ORDER BY closed");
       overdue.size() < removals_per_slice && rows.next();) {
    const Duration left = retention_.age - Duration{wall_clock() - rows.real(1)};
    if (left > Duration{} && closed_jobs_ <= retention_.jobs) {
      oldest_expires_.ring_by(clock_.now() + left + pruning_delay);
      break;
    }
    overdue.push_back(JobId{rows.number(0)});
    --closed_jobs_;
  }
  if (!overdue.empty()) {
    // The last row stays in any case, since it holds the count.
    store_.write(
        "DELETE FROM events WHERE last < coalesce((SELECT last FROM events WHERE time > (SELECT "
        "closed FROM jobs WHERE id = ?) ORDER BY last LIMIT 1), (SELECT max(last) FROM events))",
        overdue.back());
  }
  for (const JobId job : overdue) {
    on_pruned_(job);
    store_.write("INSERT INTO pruned SELECT id, held FROM jobs WHERE id = ?", job);
    store_.write("DELETE FROM jobs WHERE id = ?", job);
  }
  return !overdue.empty();
}

bool Pruner::remove_remains() {
  std::vector<std::pair<JobId, std::string>> pruned;
  for (auto rows = store_.query("SELECT job, held FROM pruned LIMIT ?", removals_per_slice);
       rows.next();) {
    pruned.emplace_back(JobId{rows.number(0)}, rows.bytes(1));
  }
  std::size_t budget = removals_per_slice;
  std::vector<JobId> jobs;
  std::vector<fs::path> folders;
  for (const auto& [job, held] : pruned) {
    if (budget == 0 || !remove_rows_of(job, budget)) {
      break;
    }
    jobs.push_back(job);
    folders.push_back(files_.log_folder(job));
    if (!held.empty() && !is_held(held)) {
      folders.push_back(files_.held_folder(held));
    }
  }
  awaits_disk_ = !jobs.empty();
  if (awaits_disk_) {
    queue_.run([folders] { std::ranges::for_each(folders, remove_tree); },
               [this, jobs](const auto& /*error*/) {
                 for (const JobId job : jobs) {
                   store_.write("DELETE FROM orders WHERE job = ?", job);
                   store_.write("DELETE FROM pruned WHERE job = ?", job);
                 }
                 awaits_disk_ = false;
                 step_.ring_soon();
               });
  }
  return !pruned.empty();
}

bool Pruner::remove_rows_of(JobId job, std::size_t& budget) {
  const std::size_t most_rows = budget * rows_per_removal;
  const std::uint64_t rows = count(
      store_, "SELECT count(*) FROM (SELECT 1 FROM tasks WHERE job = ? LIMIT ?)", job, most_rows);
  store_.write(
      "DELETE FROM tasks WHERE job = ?1 AND first IN "
      "(SELECT first FROM tasks WHERE job = ?1 ORDER BY first LIMIT ?2)",
      job, most_rows);
  budget -= rows / rows_per_removal;
  return rows < most_rows;
}

bool Pruner::shrink_file() {
  // A megabyte of free pages is left for the next jobs.
  if (count(store_, "PRAGMA freelist_count") < 256 || count(store_, "PRAGMA auto_vacuum") == 0) {
    return false;
  }
  store_.write("PRAGMA incremental_vacuum(256)");
  return true;
}

}  // namespace gridq::live
