#include "client/retries.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "broker/dependencies.hpp"
#include "client/transfer.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

class RetryWalk {
 public:
  RetryWalk(Client& client, const std::function<void(const Retried&)>& on_retried)
      : client_(client), on_retried_(on_retried) {}

  void run(const Selection& selection) {
    JobId lowest = Find{}.last;
    for (const Selected& one : selection.resolve(client_, Selection::Use::change)) {
      for (const TaskRange range : one.ranges()) {
        add_named(one.job.id, range);
      }
      selected_.insert(one.job.id);
      lowest = std::min(lowest, one.job.id);
      for (const JobId earlier : jobs_before(one.job.terms)) {
        lowest = std::min(lowest, earlier);
      }
    }
    const std::vector<JobInfo> jobs =
        find_all(client_, {.first = lowest, .all_users = selection.all_users});
    for (const JobInfo& job : jobs) {
      for (const JobId earlier : jobs_before(job.terms)) {
        in_pipeline_.insert({earlier, job.id});
      }
      if (job.terms.retry_of != JobId{}) {
        retries_.emplace(job.terms.retry_of, job.id);
        tasks_of_[job.id] = job.terms.tasks;
      }
    }
    // A job has a higher id than all that it comes after, and than the job that it repeats.
    for (const JobInfo& job : jobs) {
      visit(job);
    }
  }

 private:
  void add_named(JobId job, TaskRange range) {
    named_[job].take(range);
    named_[job].add(range);
  }

  std::vector<JobId> retries_of(JobId job) const {
    std::vector<JobId> found;
    for (auto [retry, end] = retries_.equal_range(job); retry != end; ++retry) {
      found.push_back(retry->second);
    }
    return found;
  }

  /// Those of the jobs that it comes after, and those of these retries in turn.
  std::vector<Replacement> replacements_for(const JobInfo& job) const {
    std::vector<Replacement> replacements;
    std::set<JobId> seen;
    for (std::vector<JobId> unseen = jobs_before(job.terms); !unseen.empty();) {
      const JobId earlier = unseen.back();
      unseen.pop_back();
      for (const JobId retry :
           seen.insert(earlier).second ? retries_of(earlier) : std::vector<JobId>{}) {
        replacements.push_back({earlier, retry});
        unseen.push_back(retry);
      }
    }
    return replacements;
  }

  void visit(const JobInfo& job) {
    TaskSet& named = named_[job.id];
    TaskSet own{job.terms.tasks};
    // A pipeline resumes from its latest retries. A job on its own runs again whenever it is named.
    for (const JobId retry :
         in_pipeline_.contains(job.id) ? retries_of(job.id) : std::vector<JobId>{}) {
      for (const TaskRange range : tasks_of_.at(retry)) {
        own.take(range);
        for (const TaskRange passed : named.take(range)) {
          add_named(retry, passed);
        }
      }
    }
    const std::vector<Replacement> replacements = replacements_for(job);
    if (!named.empty() && !ask(job, named, replacements, Retried::Cause::named) &&
        !selected_.contains(job.id)) {
      on_retried_({job.terms.retry_of, {job.id}, Retried::Cause::stands});
    }
    for (const TaskRange range : named.ranges()) {
      own.take(range);
    }
    const auto is_new = [&](const Replacement& replacement) {
      return new_.contains(replacement.retry);
    };
    if (!own.empty() && std::ranges::any_of(replacements, is_new)) {
      ask(job, own, replacements, Retried::Cause::follows);
    }
  }

  /// Returns whether there was anything to retry.
  bool ask(const JobInfo& job, const TaskSet& tasks, const std::vector<Replacement>& replacements,
           Retried::Cause cause) {
    if (job.counts.completed == job.counts.total()) {
      return false;
    }
    const std::vector<TaskRange> only = tasks.ranges();
    // A broker of version 0.1 goes by the target alone, and would take a follower as named.
    if (cause == Retried::Cause::follows && !is_recent_broker(client_)) {
      return false;
    }
    const auto accepted =
        client_.ask<Accepted>(Retry{.token = live::random_token(),
                                    .target = {job.id, {only.front().first, only.back().last}},
                                    .replacements = replacements,
                                    .only = only,
                                    .follows = cause == Retried::Cause::follows});
    if (accepted.job == JobId{}) {
      return false;
    }
    retries_.emplace(job.id, accepted.job);
    new_.insert(accepted.job);
    on_retried_({job.id, accepted, cause});
    return true;
  }

  Client& client_;
  const std::function<void(const Retried&)>& on_retried_;
  std::set<JobId> selected_;
  std::set<JobId> in_pipeline_;
  /// The tasks that the user means, each in the job that last had it.
  std::map<JobId, TaskSet> named_;
  std::multimap<JobId, JobId> retries_;
  /// Of the retries from before.
  std::map<JobId, std::vector<TaskRange>> tasks_of_;
  std::set<JobId> new_;
};

}  // namespace

void retry_jobs(Client& client, const Selection& selection,
                const std::function<void(const Retried&)>& on_retried) {
  RetryWalk{client, on_retried}.run(selection);
}

}  // namespace gridq
