#include "live/journal/sqlite_journal.hpp"

#include "live/system/machine.hpp"
#include "messages/codec.hpp"

namespace gridq::live {
namespace {

void count_outcome(Counts& counts, const TaskRecord& record) {
  counts.waiting -= record.tasks.size();
  counts.add(record.state, record.tasks.size(), record.late);
}

}  // namespace

SqliteJournal::SqliteJournal(Store& store) : store_(store), opening_(random_number()) {
  Database::Rows row = store_.query("SELECT id FROM journal");
  row.next();
  id_ = row.number(0);
  store_.before_commit([this] { write_records(); });
}

/// No steady clock outlasts a reboot, so only then is the wall's asked.
Duration SqliteJournal::age_of(const JobInfo& job) const {
  Database::Rows row =
      store_.query("SELECT uptime FROM jobs WHERE id = ? AND boot = ?", job.id, boot_id());
  return Duration{
      std::max(row.next() ? uptime() - row.real(0) : wall_clock() - job.submitted, 0.0)};
}

void SqliteJournal::replay(const Classes& classes, const std::function<void(ResumedJob)>& resume) {
  std::vector<JobId> ids;
  for (auto rows = store_.query("SELECT id FROM jobs WHERE closed = 0 ORDER BY id"); rows.next();) {
    ids.push_back(JobId{rows.number(0)});
  }
  for (const JobId id : ids) {
    JobInfo job = *info(id);
    // Version 0.1 kept these two only in other places. The order is read in any case, since damage
    // is better found now than when the job is due.
    const Duration ordered_limit = order(id).command.time_limit;
    job.terms.time_limit = job.terms.user.empty() ? ordered_limit : job.terms.time_limit;
    job.terms.user = job.user;
    job.terms.job_class = classes.find(class_key(job.class_name))
                              .value_or(classes.for_unnamed(job.terms.deadline < forever));
    ResumedJob resumed{
        .id = id, .terms = job.terms, .age = age_of(job), .fresh = TaskSet{job.terms.tasks}};
    OpenJob& open = open_[id] = {job.terms.job_class, job.counts};
    if (job.terms.requirements.needs.is_replica()) {
      open.job_class.reset();
    }
    each_record({id}, [&](TaskRecord record) {
      resumed.fresh.take(record.tasks);
      if (is_final(record.state)) {
        count_outcome(open.counts, record);
        resumed.spent = open.cost += record.tries.cost;
      } else {
        record.opening = record.opening == 0 ? id_ : record.opening;
        trails_.resume(record);
        resumed.tried.push_back(std::move(record));
      }
      return true;
    });
    resumed.all_succeeded = open.counts.unsuccessful() == 0;
    resume(std::move(resumed));
  }
}

void SqliteJournal::write_records() {
  for (const auto& [task, record] : std::exchange(unwritten_, {})) {
    store_.write("REPLACE INTO tasks VALUES (?, ?, ?)", task.job, task.task, Blob{encode(record)});
  }
}

JobId SqliteJournal::add(const std::string& token, JobInfo info, const Order& order,
                         std::function<void(JobId)> accepted) {
  info.submitted = wall_clock();
  info.counts = {.waiting = TaskSet{info.terms.tasks}.size()};
  const Command& command = order.command;
  const bool has_files =
      !command.inputs.empty() || !command.outputs.empty() || !command.checkpoints.empty();
  store_.offer("INSERT INTO jobs (token, user, boot, uptime, held, info) VALUES (?, ?, ?, ?, ?, ?)",
               token, info.user, boot_id(), uptime(),
               (has_files && order.home.empty()) || command.has_stdin ? order.token : "",
               Blob{encode(info)});
  const JobId id{store_.last_row_id()};
  store_.offer("INSERT INTO orders VALUES (?, ?)", id, Blob{encode(order)});
  for (JobListener* listener : listeners_) {
    listener->on_offered(id);
  }
  store_.when_tried(
      [this, id, job = OpenJob{info.terms.job_class, info.counts}, accepted = std::move(accepted)] {
        open_[id] = job;
        accepted(id);
      },
      [] {});
  return id;
}

JobId SqliteJournal::last_job() const {
  Database::Rows row = store_.query("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'");
  return JobId{row.next() ? row.number(0) : 0};
}

void SqliteJournal::skip_to(JobId last) {
  store_.write("DELETE FROM sqlite_sequence WHERE name = 'jobs'");
  store_.write("INSERT INTO sqlite_sequence VALUES ('jobs', ?)", last);
}

JobId SqliteJournal::add_own(JobInfo info, const Order& order) {
  info.submitted = wall_clock();
  info.counts = {.waiting = TaskSet{info.terms.tasks}.size()};
  const JobId id{static_cast<std::uint64_t>(last_job()) + 1};
  store_.write(
      "INSERT INTO jobs (id, token, user, boot, uptime, held, info) VALUES (?, ?, ?, ?, ?, '', ?)",
      id, order.token, info.user, boot_id(), uptime(), Blob{encode(info)});
  store_.write("INSERT INTO orders VALUES (?, ?)", id, Blob{encode(order)});
  open_[id] = {std::nullopt, info.counts};
  for (JobListener* listener : listeners_) {
    listener->on_offered(id);
  }
  return id;
}

void SqliteJournal::revise(JobId job, const JobTerms& terms) {
  JobInfo stored = [&] {
    Database::Rows row = store_.query("SELECT info FROM jobs WHERE id = ?", job);
    row.next();
    return row.decoded<JobInfo>(0);
  }();
  stored.terms = terms;
  store_.write("UPDATE jobs SET info = ? WHERE id = ?", Blob{encode(stored)}, job);
}

void SqliteJournal::record(const TaskRecord& record) {
  store_.begin();
  TaskRecord& stamped = unwritten_[{record.job, record.tasks.first}] = record;
  const bool turns = trails_.stamp(stamped, wall_clock());
  for (JobListener* listener : listeners_) {
    listener->on_record(stamped, turns);
  }
  OpenJob& job = open_.at(record.job);
  if (is_final(record.state)) {
    count_outcome(job.counts, record);
    job.cost += record.tries.cost;
  }
  if (job.job_class) {
    ClassTotals& totals = totals_[*job.job_class];
    totals.cpu += record.usage.cpu;
    totals.outcomes.add(record.state, is_final(record.state) ? record.tasks.size() : 0,
                        record.late);
  }
}

void SqliteJournal::close(JobId job, bool /*succeeded*/) {
  JobInfo closed = *info(job);
  closed.ended = wall_clock();
  store_.write("UPDATE jobs SET closed = max(?, 1), info = ? WHERE id = ?", closed.ended,
               Blob{encode(closed)}, job);
  for (JobListener* listener : listeners_) {
    listener->on_closed(closed);
  }
  open_.erase(job);
  on_close_();
}

bool SqliteJournal::succeeded(JobId job) const {
  const std::optional<JobInfo> found = info(job);
  // Had a pruned job failed, those that came after it would have been cancelled then.
  return !found || found->counts.unsuccessful() == 0;
}

std::vector<TaskRange> SqliteJournal::unsuccessful(JobId job) {
  TaskSet tasks;
  each_record({job}, [&](const TaskRecord& record) {
    if (record.state > TaskState::completed) {
      tasks.add(record.tasks);
    }
    return true;
  });
  return tasks.ranges();
}

std::optional<JobId> SqliteJournal::job_with(const std::string& token) const {
  Database::Rows row = store_.query("SELECT id FROM jobs WHERE token = ?", token);
  return row.next() ? std::optional{JobId{row.number(0)}} : std::nullopt;
}

Order SqliteJournal::order(JobId job) const {
  Database::Rows row = store_.query("SELECT body FROM orders WHERE job = ?", job);
  if (!row.next()) {
    store_.report_damage("a job has no command");
  }
  return row.decoded<Order>(0);
}

JobInfo SqliteJournal::info_from(JobId job, JobInfo stored) const {
  stored.id = job;
  if (const auto open = open_.find(job); open != open_.end()) {
    stored.counts = open->second.counts;
    stored.cost = open->second.cost;
  }
  return stored;
}

std::optional<JobInfo> SqliteJournal::info(JobId job) const {
  Database::Rows row = store_.query("SELECT info FROM jobs WHERE id = ?", job);
  return row.next() ? std::optional{info_from(job, row.decoded<JobInfo>(0))} : std::nullopt;
}

Found SqliteJournal::find(const Find& find, const std::string& user) const {
  constexpr std::size_t page = 2000;
  Database::Rows rows = store_.query(
      find.newest_only ? "SELECT id, info FROM jobs WHERE id BETWEEN ? AND ? AND (? OR user = ?) "
                         "ORDER BY id DESC LIMIT 1"
                       : "SELECT id, info FROM jobs WHERE id BETWEEN ? AND ? AND (? OR user = ?) "
                         "ORDER BY id",
      find.first, find.last, find.all_users, user);
  Found found;
  for (std::size_t size = 0; (found.more = rows.next()) && size < page;) {
    const JobInfo& job =
        found.jobs.emplace_back(info_from(JobId{rows.number(0)}, rows.decoded<JobInfo>(1)));
    size += 1 + (job.terms.tasks.size() + job.terms.after.size()) / 100;
  }
  return found;
}

void SqliteJournal::each_record(const Target& target,
                                const std::function<bool(TaskRecord)>& visit) {
  write_records();
  const TaskRange wanted = target.tasks;
  Database::Rows rows = store_.query(
      "SELECT record FROM tasks WHERE job = ?1 AND first <= ?3 AND first >= "
      "coalesce((SELECT max(first) FROM tasks WHERE job = ?1 AND first <= ?2), 0) ORDER BY first",
      target.job, wanted.first, wanted.last);
  while (rows.next()) {
    auto record = rows.decoded<TaskRecord>(0);
    record.tasks = {std::max(record.tasks.first, wanted.first),
                    std::min(record.tasks.last, wanted.last)};
    if (record.tasks.first <= record.tasks.last && !visit(std::move(record))) {
      return;
    }
  }
}

std::vector<Admission> SqliteJournal::peers() const {
  std::vector<Admission> peers;
  for (auto rows = store_.query("SELECT name, role, key, invited, revoked, drained FROM peers");
       rows.next();) {
    peers.push_back({rows.bytes(0), static_cast<Role>(rows.number(1)), rows.bytes(2),
                     rows.number(3) != 0, rows.number(4) != 0, rows.number(5) != 0});
  }
  return peers;
}

void SqliteJournal::save(const Admission& peer) {
  store_.write("REPLACE INTO peers VALUES (?, ?, ?, ?, ?, ?)", peer.name, peer.role, peer.key,
               peer.invited, peer.revoked, peer.drained);
}

}  // namespace gridq::live
