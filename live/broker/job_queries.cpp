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

std::string read_log(const fs::path& file, Bytes offset, Bytes tail) {
  std::error_code absent;
  const Bytes size{fs::file_size(file, absent)};
  if (absent || size <= offset) {
    return {};
  }
  offset = tail > Bytes{} ? size - std::min({size, tail, log_per_reply}) : offset;
  return File{file, O_RDONLY}.read_at(offset, std::min(size - offset, log_per_reply));
}

/// Pauses come and go too often for the journal, and an open task becomes late without a record.
TaskRecord up_to_date(TaskRecord record, const Broker& broker) {
  if (const Job* const job = is_final(record.state) ? nullptr : broker.open_job(record.job)) {
    record.late = broker.now() > job->view.deadline;
  }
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
  if (find.forecasts) {
    refresh_forecasts();
  }
  for (JobInfo& job : found.jobs) {
    count_running(job);
    if (find.forecasts) {
      add_forecast(job);
    }
  }
  return found;
}

void JobQueries::refresh_forecasts() const {
  if (Forecaster* const forecaster = broker_.forecaster()) {
    forecaster->refresh();
  }
}

void JobQueries::add_forecast(JobInfo& job) const {
  const Job* const open = broker_.open_job(job.id);
  if (open != nullptr && broker_.forecaster() != nullptr) {
    job.forecast = broker_.forecaster()->of(*open);
  } else if (open != nullptr && open->open_tasks > 0) {
    job.forecast.time_left = open->view.deadline - broker_.now();
    job.forecast.at_risk = job.forecast.is_overdue();
  }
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
    found = std::move(record);
    return false;
  });
  return up_to_date(std::move(found), broker_);
}

/// From the first task with an attempt to the last, so that the rest of an array is not read.
TaskRange JobQueries::running_within(const Target& target) const {
  const auto& attempts = broker_.attempts().all();
  const auto first = attempts.lower_bound({target.job, target.tasks.first});
  const auto end = attempts.upper_bound({target.job, target.tasks.last});
  return target.tasks.first > target.tasks.last || first == end
             ? TaskRange{target.tasks.first, target.tasks.first}
             : TaskRange{first->first.task, std::prev(end)->first.task};
}

Records JobQueries::page(const Page& page) const {
  constexpr unsigned on_cores = bit_of(JobMark::running) | bit_of(JobMark::paused);
  const JobInfo info = job(page.target.job);
  const std::size_t limit =
      page.limit > 0 ? std::min<std::size_t>(page.limit, records_per_page) : records_per_page;
  Records found;
  const auto add = [&](TaskRecord record) {
    record = up_to_date(std::move(record), broker_);
    found.more = page.wants(record) && found.records.size() == limit;
    if (page.wants(record) && !found.more) {
      record.earlier.clear();
      found.records.push_back(std::move(record));
    }
    return !found.more;
  };
  const bool only_on_cores = page.states != 0 && (page.states & ~on_cores) == 0;
  const TaskRange range = only_on_cores ? running_within(page.target) : page.target.tasks;
  // Those that have never been placed have no record, and lie in the gaps between the others.
  TaskSet unplaced = tasks_within(info, range);
  const auto add_unplaced = [&](TaskRange within) {
    return std::ranges::all_of(unplaced.take(within), [&](TaskRange tasks) {
      return add({.job = info.id, .tasks = tasks});
    });
  };
  journal_.each_record({info.id, range}, [&](TaskRecord record) {
    unplaced.take(record.tasks);
    return add_unplaced({0, record.tasks.first}) && add(std::move(record));
  });
  if (!found.more) {
    add_unplaced(all_tasks);
  }
  return found;
}

Output JobQueries::read(const Read& read) const {
  const TaskRecord task = record(read.task);
  const bool same_attempt = read.only > 0 || read.attempt == task.tries.dispatches;
  const auto attempt = broker_.attempts().all().find(read.task);
  const bool is_stale =
      attempt != broker_.attempts().all().end() && files_.has_stale_logs(attempt->second.ticket());
  const auto log = [&](RecordHeader::Kind kind, Bytes offset) {
    // An attempt's logs get its number only when the next one is sent.
    const fs::path numbered = files_.log_file(read.task, kind, read.only);
    if (read.only > 0 && (read.only != task.tries.starts || fs::exists(numbered))) {
      return read_log(numbered, offset, Bytes{read.tail});
    }
    return is_stale ? std::string{}
                    : read_log(files_.log_file(read.task, kind), same_attempt ? offset : Bytes{},
                               Bytes{read.tail});
  };
  Output output{.attempt = task.tries.dispatches,
                .out = log(RecordHeader::Kind::out, read.out_offset),
                .err = log(RecordHeader::Kind::err, read.err_offset)};
  const bool may_grow = read.only > 0
                            ? read.only == task.tries.starts && task.state == TaskState::running
                            : !is_final(task.state);
  output.more =
      (read.tail == 0 && std::max(output.out.size(), output.err.size()) == log_per_reply.value()) ||
      (read.follow && may_grow);
  return output;
}

}  // namespace gridq::live
