#include "live/broker/job_queries.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

namespace gridq::live {
namespace {

constexpr std::size_t records_per_page = 2000;
constexpr Bytes log_per_reply{1'000'000};

TaskSet tasks_within(const JobInfo& job, TaskRange range) {
  return TaskSet{TaskSet{job.terms.tasks}.take(range)};
}

std::string read_log(const fs::path& file, Bytes offset) {
  std::error_code absent;
  const Bytes size{fs::file_size(file, absent)};
  if (absent || size <= offset) {
    return {};
  }
  return File{file, O_RDONLY}.read_at(offset, std::min(size - offset, log_per_reply));
}

/// Pauses come and go too often for the journal.
TaskRecord with_pause(TaskRecord record, const Broker& broker) {
  const auto& attempts = broker.attempts().all();
  const auto attempt = record.state == TaskState::running
                           ? attempts.find({record.job, record.tasks.first})
                           : attempts.end();
  if (attempt != attempts.end() && attempt->second.placed.state == Assignment::State::paused) {
    record.paused = true;
    record.paused_for = attempt->second.placed.paused_for;
  }
  return record;
}

}  // namespace

JobInfo JobQueries::job(JobId id) const {
  std::optional<JobInfo> info = journal_.info(id);
  if (!info) {
    throw InputError(
        fmt::format("there is no job {}, or it is no longer kept", static_cast<std::uint64_t>(id)));
  }
  count_running(*info);
  return std::move(*info);
}

Found JobQueries::find(const Find& find, const std::string& user) const {
  Found found = journal_.find(find, user);
  for (JobInfo& job : found.jobs) {
    count_running(job);
  }
  return found;
}

void JobQueries::count_running(JobInfo& job) const {
  const auto& attempts = broker_.attempts().all();
  for (auto next = attempts.lower_bound({job.id, 0});
       next != attempts.end() && next->first.job == job.id; ++next) {
    job.counts.running += next->second.started ? 1 : 0;
    job.counts.paused += next->second.placed.state == Assignment::State::paused ? 1 : 0;
  }
  job.counts.waiting -= job.counts.running;
}

Counts JobQueries::counts(const Target& target) const {
  const JobInfo info = job(target.job);
  if (target.tasks == all_tasks) {
    return info.counts;
  }
  Counts counts;
  journal_.each_record(target, [&](const TaskRecord& record) {
    counts.add(record.state, record.tasks.size(), record.late);
    return true;
  });
  counts.waiting += tasks_within(info, target.tasks).size() - counts.total();
  return counts;
}

TaskRecord JobQueries::record(TaskId task) const {
  TaskRecord found{.job = task.job, .tasks = {task.task, task.task}};
  journal_.each_record({found.job, found.tasks}, [&](TaskRecord record) {
    found = with_pause(std::move(record), broker_);
    return false;
  });
  return found;
}

Records JobQueries::page(const Page& page) const {
  const JobInfo info = job(page.target.job);
  Records found;
  TaskRange covered = page.target.tasks;
  journal_.each_record(page.target, [&](TaskRecord record) {
    found.more = found.records.size() == records_per_page;
    if (found.more) {
      covered.last = record.tasks.first - 1;
    } else if (!page.unsuccessful_only || record.state > TaskState::completed) {
      found.records.push_back(with_pause(std::move(record), broker_));
    }
    return !found.more;
  });
  if (!page.unsuccessful_only) {
    TaskSet unplaced = tasks_within(info, covered);
    for (const TaskRecord& record : found.records) {
      unplaced.take(record.tasks);
    }
    for (const TaskRange tasks : unplaced.ranges()) {
      found.records.push_back({.job = info.id, .tasks = tasks});
    }
    std::ranges::sort(found.records, {}, &TaskRecord::tasks);
  }
  return found;
}

Output JobQueries::read(const Read& read) const {
  const TaskRecord task = record(read.task);
  const bool same_attempt = read.attempt == task.tries.dispatches;
  const auto attempt = broker_.attempts().all().find(read.task);
  const bool is_stale =
      attempt != broker_.attempts().all().end() && files_.has_stale_logs(attempt->second.ticket());
  const auto log = [&](RecordHeader::Kind kind, Bytes offset) {
    return is_stale ? std::string{}
                    : read_log(files_.log_file(read.task, kind), same_attempt ? offset : Bytes{});
  };
  Output output{.attempt = task.tries.dispatches,
                .out = log(RecordHeader::Kind::out, read.out_offset),
                .err = log(RecordHeader::Kind::err, read.err_offset)};
  output.more = std::max(output.out.size(), output.err.size()) == log_per_reply.value() ||
                (read.follow && !is_final(task.state));
  return output;
}

}  // namespace gridq::live
