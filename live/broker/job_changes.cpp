#include "live/broker/job_changes.hpp"

#include <fmt/format.h>

#include "base/words.hpp"
#include "broker/holds.hpp"
#include "live/broker/edits.hpp"
#include "live/broker/explain.hpp"
#include "live/broker/order_limits.hpp"
#include "live/broker/rights.hpp"

namespace gridq::live {
namespace {

bool changes_field(const ChangeJobs& change, ChangeJobs::Field field) {
  return std::ranges::count(change.fields, field) > 0;
}

bool changes_needs(const ChangeJobs& change) {
  using Field = ChangeJobs::Field;
  return std::ranges::any_of(std::array{Field::cpus, Field::memory, Field::gpus, Field::tags},
                             [&](Field field) { return changes_field(change, field); });
}

/// Changed pages stay in SQLite's cache until the commit. Once they fill it, every other page is
/// read anew for each job.
void widen_cache_until_durable(Store& store) {
  store.query("PRAGMA cache_size = -500000").next();
  store.begin();
  store.when_durable([&store] { store.query("PRAGMA cache_size = -2000").next(); });
}

}  // namespace

Done JobChanges::apply(const Identity& client, const ChangeJobs& change) {
  using Action = ChangeJobs::Action;
  if (changes_field(change, ChangeJobs::Field::front) && change.terms.front) {
    require_admin(client, broker_.settings().people, "put a job before those of other users");
  }

  Done done;
  std::vector<Picked> picked;
  for (const Pick& pick : change.picks) {
    if (pick.tasks.first > pick.tasks.last) {
      throw InputError("the task numbers must ascend");
    }
    if (pick.first != pick.last && !pick.newest_only) {
      pick_range(client, change, pick, picked);
    } else if (const std::optional<Picked> one = pick_one(client, change, pick, done)) {
      picked.push_back(*one);
    }
  }

  if (constexpr std::size_t many = 1000; picked.size() > many) {
    widen_cache_until_durable(journal_.store());
  }
  if (change.action == Action::edit) {
    edit(picked, change, done);
  } else if (change.action == Action::cancel) {
    for (const auto& [job, tasks] : picked) {
      done.count += broker_.cancel(job->view.id, tasks);
    }
  } else if (change.action == Action::signal || change.action == Action::requeue) {
    done.count = interrupt(picked, change);
  } else if (change.action == Action::hold || change.action == Action::release) {
    hold(picked, change.action == Action::hold, done);
  }
  return done;
}

std::uint64_t JobChanges::interrupt(const std::vector<Picked>& picked, const ChangeJobs& change) {
  std::set<Ticket> tickets;
  for (const auto& [job, tasks] : picked) {
    std::ranges::copy(broker_.started_in(job->view.id, tasks),
                      std::inserter(tickets, tickets.end()));
  }
  for (const Ticket ticket : tickets) {
    change.action == ChangeJobs::Action::signal ? broker_.signal(ticket, change.signal)
                                                : broker_.requeue(ticket);
  }
  return tickets.size();
}

void JobChanges::pick_range(const Identity& client, const ChangeJobs& change, const Pick& pick,
                            std::vector<Picked>& picked) const {
  const std::map<JobId, Job>& open = broker_.open_jobs();
  for (auto next = open.lower_bound(pick.first); next != open.end() && next->first <= pick.last;
       ++next) {
    const JobTerms& terms = next->second.view.terms;
    if (!terms.requirements.needs.is_replica() && (change.all_users || terms.user == client.name)) {
      check_may_change(client, broker_.settings().people, next->first, terms.user);
      picked.push_back({&next->second, pick.tasks});
    }
  }
}

std::optional<JobChanges::Picked> JobChanges::pick_one(const Identity& client,
                                                       const ChangeJobs& change, const Pick& pick,
                                                       Done& done) const {
  const Found found = journal_.find(
      {pick.first, pick.last, pick.newest_only, change.all_users || !pick.newest_only},
      client.name);
  if (found.jobs.empty() || TaskSet{found.jobs[0].terms.tasks}.take(pick.tasks).empty()) {
    throw InputError(fmt::format(
        "there is no job {}{}, or it is no longer kept; `gridq jobs` lists yours",
        pick.newest_only ? "last" : std::to_string(static_cast<std::uint64_t>(pick.first)),
        pick.tasks == all_tasks ? "" : fmt::format(".{}", pick.tasks.first)));
  }

  const JobInfo& info = found.jobs[0];
  const auto id = static_cast<std::uint64_t>(info.id);
  const bool cancels = change.action == ChangeJobs::Action::cancel;
  if (info.terms.requirements.needs.is_replica() && (pick.newest_only || !cancels)) {
    throw InputError(
        fmt::format("job {} is a replica of a service; see `gridq service --help`", id));
  }
  check_may_change(client, broker_.settings().people, info.id, info.user);
  if (info.user != client.name && !change.all_users) {
    throw InputError(fmt::format("job {} is {}'s; add --all-users if you mean it", id, info.user));
  }

  if (const Job* const job = broker_.open_job(info.id)) {
    return Picked{job, pick.tasks};
  }
  if (!cancels) {
    done.warnings.push_back(fmt::format("job {} has ended", id));
  }
  return std::nullopt;
}

std::uint64_t JobChanges::running_in(const Job& job, TaskRange tasks) const {
  const auto& attempts = broker_.attempts().all();
  return static_cast<std::uint64_t>(
      std::count_if(attempts.lower_bound({job.view.id, tasks.first}),
                    attempts.upper_bound({job.view.id, tasks.last}),
                    [](const auto& attempt) { return attempt.second.started; }));
}

std::uint64_t JobChanges::waiting_in(const Job& job, TaskRange tasks) const {
  return tasks == all_tasks ? job.open_tasks - running_in(job, tasks)
                            : jobs_.counts({job.view.id, tasks}).waiting;
}

void JobChanges::revise(JobId job, JobTerms terms) {
  journal_.revise(job, terms);
  broker_.revise(job, std::move(terms));
}

void JobChanges::hold(const std::vector<Picked>& picked, bool held, Done& done) {
  std::uint64_t running = 0;
  for (const auto& [job, tasks] : picked) {
    JobTerms terms = job->view.terms;
    const std::vector<TaskRange> before = TaskSet{terms.held}.take(tasks);
    if (!held && before.empty()) {
      continue;
    }
    for (const TaskRange range : held ? std::vector{tasks} : before) {
      done.count += waiting_in(*job, range);
    }
    running += held ? running_in(*job, tasks) : 0;
    set_held(terms, tasks, held);
    revise(job->view.id, std::move(terms));
  }
  if (running > 0) {
    done.warnings.push_back(fmt::format("a hold does not stop what has started, which is {}",
                                        counted(running, "task")));
  }
}

JobTerms JobChanges::checked_edit(const Picked& one, const ChangeJobs& change) const {
  const JobView& job = one.job->view;
  const auto id = static_cast<std::uint64_t>(job.id);
  if (one.tasks != all_tasks) {
    throw InputError(
        fmt::format("the tasks of an array share their terms; name all of job {}", id));
  }
  JobTerms terms = edited(job.terms, change, broker_.now() - job.submitted);
  try {
    check_terms(terms);
    if (changes_needs(change)) {
      check_caps(terms, broker_.settings().people);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("job {}: {}", id, error.what()));
  }
  return terms;
}

void JobChanges::edit(const std::vector<Picked>& picked, const ChangeJobs& change, Done& done) {
  if (std::min({change.terms.deadline, change.terms.expire, change.terms.time_limit}) <=
      Duration{}) {
    throw InputError("a new deadline, expiry or time limit must be more than zero");
  }
  std::map<JobId, JobTerms> revised;
  std::uint64_t running = 0;
  for (const Picked& one : picked) {
    if (revised.emplace(one.job->view.id, checked_edit(one, change)).second) {
      done.count += one.job->open_tasks;
      running += running_in(*one.job, all_tasks);
    }
  }

  if (changes_needs(change) && !revised.empty()) {
    std::ranges::move(placement_warnings(broker_, revised.begin()->second.requirements),
                      std::back_inserter(done.warnings));
  }
  if (changes_needs(change) && running > 0) {
    done.warnings.push_back(fmt::format("new needs do not apply to what has started, which is {}",
                                        counted(running, "task")));
  }
  for (auto& [job, terms] : revised) {
    revise(job, std::move(terms));
  }
}

}  // namespace gridq::live
