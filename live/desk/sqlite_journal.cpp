#include "live/desk/sqlite_journal.hpp"

#include "live/desk/schema.hpp"
#include "live/system/machine.hpp"
#include "messages/codec.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_commits{0.008};

template <class Value>
Value stored(const std::string& blob) {
  std::optional<Value> value = decode<Value>(blob);
  if (!value) {
    throw JournalError("the journal holds a damaged record");
  }
  return std::move(*value);
}

void count_outcome(Counts& counts, const TaskRecord& record) {
  counts.waiting -= record.tasks.size();
  counts.add(record.state, record.tasks.size(), record.late);
}

}  // namespace

SqliteJournal::SqliteJournal(Clock& clock, const std::filesystem::path& file)
    : clock_(clock), database_(file) {
  migrate(database_, file);
  Database::Rows row = database_.query("SELECT id FROM journal");
  row.next();
  id_ = row.number(0);
}

void SqliteJournal::replay(const std::function<void(ResumedJob)>& resume) {
  std::vector<JobId> ids;
  for (auto rows = database_.query("SELECT id FROM jobs WHERE closed = 0 ORDER BY id");
       rows.next();) {
    ids.push_back(JobId{rows.number(0)});
  }
  for (const JobId id : ids) {
    const JobInfo job = *info(id);
    // No monotonic clock outlasts a reboot, so the time away is the one thing that the wall's
    // measures.
    ResumedJob resumed{.id = id,
                       .terms = job.terms,
                       .age = Duration{std::max(wall_clock() - job.submitted, 0.0)},
                       .fresh = TaskSet{job.terms.tasks}};
    OpenJob& open = open_[id] = {job.terms.job_class, job.counts};
    each_record({id}, [&](TaskRecord record) {
      resumed.fresh.take(record.tasks);
      if (is_final(record.state)) {
        count_outcome(open.counts, record);
      } else {
        resumed.tried.push_back(std::move(record));
      }
      return true;
    });
    resumed.all_succeeded = open.counts.unsuccessful() == 0;
    resume(std::move(resumed));
  }
}

void SqliteJournal::begin() {
  if (!database_.in_transaction()) {
    database_.run("BEGIN");
    commit_.ring_by(std::max(clock_.now(), committed_ + between_commits));
  }
}

void SqliteJournal::write_records() {
  for (const auto& [task, record] : std::exchange(unwritten_, {})) {
    database_.run("REPLACE INTO tasks VALUES (?, ?, ?)", task.job, task.task, Blob{encode(record)});
  }
}

void SqliteJournal::commit() {
  if (!database_.in_transaction()) {
    return;
  }
  write_records();
  database_.run("COMMIT");
  committed_ = clock_.now();
  for (const std::function<void()>& then : std::exchange(waiting_, {})) {
    then();
  }
  on_commit_();
}

void SqliteJournal::when_durable(std::function<void()> then) {
  if (database_.in_transaction()) {
    waiting_.push_back(std::move(then));
  } else {
    clock_.at(clock_.now(), std::move(then));
  }
}

JobId SqliteJournal::add(const std::string& token, JobInfo info, const Order& order) {
  begin();
  info.submitted = wall_clock();
  info.counts = {.waiting = TaskSet{info.terms.tasks}.size()};
  database_.run("INSERT INTO jobs (token, user, info) VALUES (?, ?, ?)", token, info.user,
                Blob{encode(info)});
  const JobId id{database_.last_row_id()};
  database_.run("INSERT INTO orders VALUES (?, ?)", id, Blob{encode(order)});
  open_[id] = {info.terms.job_class, info.counts};
  return id;
}

void SqliteJournal::record(const TaskRecord& record) {
  begin();
  unwritten_[{record.job, record.tasks.first}] = record;
  OpenJob& job = open_.at(record.job);
  ClassTotals& totals = totals_[job.job_class];
  totals.cpu += record.usage.cpu;
  if (is_final(record.state)) {
    count_outcome(job.counts, record);
    totals.outcomes.add(record.state, record.tasks.size(), record.late);
  }
}

void SqliteJournal::close(JobId job, bool /*succeeded*/) {
  begin();
  database_.run("UPDATE jobs SET closed = 1, info = ? WHERE id = ?", Blob{encode(*info(job))}, job);
  open_.erase(job);
}

bool SqliteJournal::succeeded(JobId job) const {
  const std::optional<JobInfo> found = info(job);
  return found && found->counts.unsuccessful() == 0;
}

std::optional<JobId> SqliteJournal::job_with(const std::string& token) const {
  Database::Rows row = database_.query("SELECT id FROM jobs WHERE token = ?", token);
  return row.next() ? std::optional{JobId{row.number(0)}} : std::nullopt;
}

Order SqliteJournal::order(JobId job) const {
  Database::Rows row = database_.query("SELECT body FROM orders WHERE job = ?", job);
  return stored<Order>(row.next() ? row.bytes(0) : "");
}

JobInfo SqliteJournal::info_from(JobId job, const std::string& blob) const {
  auto info = stored<JobInfo>(blob);
  info.id = job;
  if (const auto open = open_.find(job); open != open_.end()) {
    info.counts = open->second.counts;
  }
  return info;
}

std::optional<JobInfo> SqliteJournal::info(JobId job) const {
  Database::Rows row = database_.query("SELECT info FROM jobs WHERE id = ?", job);
  return row.next() ? std::optional{info_from(job, row.bytes(0))} : std::nullopt;
}

Found SqliteJournal::find(const Find& find, const std::string& user) const {
  constexpr std::size_t page = 2000;
  Database::Rows rows = database_.query(
      find.newest_only ? "SELECT id, info FROM jobs WHERE id BETWEEN ? AND ? AND (? OR user = ?) "
                         "ORDER BY id DESC LIMIT 1"
                       : "SELECT id, info FROM jobs WHERE id BETWEEN ? AND ? AND (? OR user = ?) "
                         "ORDER BY id",
      find.first, find.last, find.all_users, user);
  Found found;
  while ((found.more = rows.next()) && found.jobs.size() < page) {
    found.jobs.push_back(info_from(JobId{rows.number(0)}, rows.bytes(1)));
  }
  return found;
}

void SqliteJournal::each_record(const Target& target,
                                const std::function<bool(TaskRecord)>& visit) {
  write_records();
  const TaskRange wanted = target.tasks;
  Database::Rows rows = database_.query(
      "SELECT record FROM tasks WHERE job = ?1 AND first <= ?3 AND first >= "
      "coalesce((SELECT max(first) FROM tasks WHERE job = ?1 AND first <= ?2), 0) ORDER BY first",
      target.job, wanted.first, wanted.last);
  while (rows.next()) {
    auto record = stored<TaskRecord>(rows.bytes(0));
    record.tasks = {std::max(record.tasks.first, wanted.first),
                    std::min(record.tasks.last, wanted.last)};
    if (record.tasks.first <= record.tasks.last && !visit(std::move(record))) {
      return;
    }
  }
}

std::vector<Peer> SqliteJournal::peers() const {
  std::vector<Peer> peers;
  for (auto rows = database_.query("SELECT name, role, key, invited, revoked, drained FROM peers");
       rows.next();) {
    peers.push_back({rows.bytes(0), static_cast<Role>(rows.number(1)), rows.bytes(2),
                     rows.number(3) != 0, rows.number(4) != 0, rows.number(5) != 0});
  }
  return peers;
}

void SqliteJournal::save(const Peer& peer) {
  begin();
  database_.run("REPLACE INTO peers VALUES (?, ?, ?, ?, ?, ?)", peer.name, peer.role, peer.key,
                peer.invited, peer.revoked, peer.drained);
}

}  // namespace gridq::live
