#include "broker/path_deadlines.hpp"

#include "broker/dependencies.hpp"

namespace gridq {
namespace {

/// Of the time from a job's submission until it is due: what it keeps for itself while its length
/// is unknown, and at most.
constexpr double share_if_unknown = 0.25;
constexpr double largest_own_share = 0.9;
/// A change of less than this share of the time left is not worth telling the resources.
constexpr double least_change = 0.05;
constexpr std::size_t links_per_result = 8;
/// So that the cancels of one command share a review.
constexpr Duration before_review{0.1};

std::size_t links_of(const Job& job) {
  const JobTerms& terms = job.view.terms;
  return terms.after.size() + terms.after_each.size() + terms.after_any.size();
}

}  // namespace

Time PathDeadlines::latest_start(Job& job) const {
  const Time due = job.view.due();
  if (due == never || job.open_tasks == 0) {
    return never;
  }
  const Duration span = std::max(due - job.view.submitted, Duration{});
  const std::optional<Duration> size = port_.size_of(job);
  return due - (size ? std::min(*size, span * largest_own_share) : span * share_if_unknown);
}

bool PathDeadlines::differs(Time one, Time other) const {
  const auto [sooner, later] = std::minmax(one, other);
  if (later == never) {
    return sooner != never;
  }
  return (later - sooner).value() > least_change * std::abs((later - clock_.now()).value());
}

void PathDeadlines::on_submitted(Job& job) {
  if (links_of(job) == 0) {
    return;
  }
  later_jobs_.insert(job.view.id);
  links_ += links_of(job);
  // A job comes only after lower ids, so going down from the highest meets each once.
  for (std::set<JobId> pressed{job.view.id}; !pressed.empty();) {
    Job& later = jobs_.at(pressed.extract(std::prev(pressed.end())).value());
    const Time start = links_of(later) > 0 ? latest_start(later) : never;
    for (const JobId id : jobs_before(later.view.terms)) {
      const auto earlier = jobs_.find(id);
      if (earlier != jobs_.end() && start < earlier->second.view.due() &&
          differs(start, earlier->second.view.needed_by)) {
        earlier->second.view.needed_by = start;
        needed_.insert(id);
        pressed.insert(id);
        port_.on_change(earlier->second);
      }
    }
  }
}

void PathDeadlines::on_result() {
  credit_ += links_per_result;
  if (!needed_.empty() && credit_ >= links_) {
    review_.ring_soon();
  }
}

void PathDeadlines::on_deadline_changed() {
  if (links_ > 0) {
    review_.ring_by(clock_.now() + before_review);
  }
}

void PathDeadlines::on_closed(const Job& job) {
  needed_.erase(job.view.id);
  if (later_jobs_.erase(job.view.id) > 0) {
    links_ -= links_of(job);
    if (!job.all_succeeded && job.view.due() < never) {
      review_.ring_by(clock_.now() + before_review);
    }
  }
}

void PathDeadlines::review() {
  credit_ = 0;
  std::map<JobId, Time, std::greater<>> needs;
  for (const std::set<JobId>* ids : {&later_jobs_, &needed_}) {
    for (const JobId id : *ids) {
      needs.emplace(id, never);
    }
  }
  for (const auto& [id, needed_by] : needs) {
    Job& job = jobs_.at(id);
    if (differs(needed_by, job.view.needed_by)) {
      job.view.needed_by = needed_by;
      needed_.insert(id);
      port_.on_change(job);
    }
    const Time start = links_of(job) > 0 ? latest_start(job) : never;
    for (const JobId earlier : start < never ? jobs_before(job.view.terms) : std::vector<JobId>{}) {
      if (jobs_.contains(earlier)) {
        Time& soonest = needs.try_emplace(earlier, never).first->second;
        soonest = std::min(soonest, start);
      }
    }
  }
}

}  // namespace gridq
