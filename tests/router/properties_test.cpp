// The queues against plain models, under any order of operations.
#include <deque>

#include "agents/sharing/table.hpp"
#include "broker/dispatch/backlog.hpp"
#include "router/link/class_queue.hpp"
#include "tests/support/properties.hpp"

namespace gridq::testing {
namespace {

class LinkModel {
 public:
  LinkModel(const std::string& sharing, Allocation allocation)
      : queue_(settings_.classes, allocation,
               built_in_sharings().make(sharing, {settings_, allocation, Random{1}})) {}

  void push(std::uint64_t job) {
    const Bytes offset{++pushed_};
    waiting_[Ticket{job}].push_back(offset);
    queue_.push({.chunk = {.ticket = Ticket{job},
                           .offset = offset,
                           .job_class = static_cast<ClassId>(job % 5),
                           .service_left = Duration{0.5},
                           .last = offset.value() % 3 == 0},
                 .payload = {.size = Bytes{between(1U, 2000U)}},
                 .deadline = job % 3 == 0 ? never : Time{static_cast<double>(job)}},
                now_, rate);
  }

  void withdraw(std::uint64_t job) {
    waiting_.erase(Ticket{job});
    queue_.on_notice({Ticket{job}, Notice::Kind::withdrawn});
  }

  void pop() {
    ClassQueue::Next next = queue_.pop(now_, rate);
    if (!next.queued) {
      RC_ASSERT((next.retry > now_ && next.retry < never));
      next = queue_.pop(now_ = next.retry, rate);
    }
    RC_ASSERT(next.queued.has_value());
    const auto flow = waiting_.find(next.queued->chunk.ticket);
    RC_ASSERT((flow != waiting_.end() && flow->second.front() == next.queued->chunk.offset));
    flow->second.pop_front();
    if (flow->second.empty()) {
      waiting_.erase(flow);
    }
    now_ = now_ + next.queued->wire_size() / rate;
  }

  bool empty() const {
    RC_ASSERT(queue_.empty() == waiting_.empty());
    return waiting_.empty();
  }

 private:
  static constexpr Bandwidth rate{5000};

  AgentSettings settings_{.classes = Classes{{{.name = "a", .weight = 5, .reserve = 0.6},
                                              {.name = "b", .reserve = 0.1}}}};
  ClassQueue queue_;
  std::map<Ticket, std::deque<Bytes>> waiting_;
  std::uint64_t pushed_ = 0;
  Time now_;
};

TEST(QueueProperties, ALinkSendsEachChunkOnceAndInItsJobsOrderUnlessItIsWithdrawn) {
  holds(300, [] {
    LinkModel link{*rc::gen::elementOf(built_in_sharings().names()),
                   *rc::gen::element(Allocation::provisioning, Allocation::reservation)};
    for (int steps = between(1, 80); steps > 0; --steps) {
      const int operation = between(0, 9);
      if (operation < 6) {
        link.push(between(1U, 8U));
      } else if (operation == 6) {
        link.withdraw(between(1U, 8U));
      } else if (!link.empty()) {
        link.pop();
      }
    }
    while (!link.empty()) {
      link.pop();
    }
  });
}

struct StoppedClock final : Clock {
  Time now() const override { return {}; }
  void at(Time /*when*/, std::function<void()> /*action*/) override {}
};

TEST(QueueProperties, TheBacklogGivesEachTaskOnceAndEachQueuesEarliestDeadlineFirst) {
  holds(200, [] {
    const Roster roster{2};
    const StoppedClock clock;
    Backlog backlog{roster, clock, true, [](const Job& job, const Backlog::Queue& /*queue*/) {
                      return Rank{Band::timely, job.view.deadline - Time{}};
                    }};
    std::map<JobId, Job> jobs;
    std::set<TaskId> waiting;
    for (std::uint64_t number = between(1U, 8U); number > 0; --number) {
      Job& job = jobs[JobId{number}] = {
          .view = {.id = JobId{number},
                   .terms = {.job_class = static_cast<ClassId>(between(0, 1)),
                             .requirements = {.needs = {.cpus = between(1U, 2U)}}},
                   .deadline = Time{1.0 * between(1, 5)}}};
      const TaskRange tasks{1, between(1U, 9U)};
      backlog.add({.job = &job, .tasks = TaskSet{{&tasks, 1}}});
      for (std::uint32_t task = 1; task <= tasks.last; ++task) {
        waiting.insert({job.view.id, task});
      }
    }
    const auto tick_off = [&](const Backlog::Taken& taken) {
      for (std::uint32_t task = taken.tasks.first; task <= taken.tasks.last; ++task) {
        RC_ASSERT(waiting.erase({taken.job->view.id, task}) == 1U);
      }
    };
    while (!waiting.empty()) {
      RC_ASSERT(backlog.tasks_of(ClassId{0}) + backlog.tasks_of(ClassId{1}) == waiting.size());
      Backlog::Entry& first = *backlog.queues().at(0)->bands[0].begin()->second;
      const Job& chosen = *first.lot.job;
      for (const TaskId& task : waiting) {
        const Job& other = jobs.at(task.job);
        RC_ASSERT((other.view.terms.job_class != chosen.view.terms.job_class ||
                   other.view.terms.requirements != chosen.view.terms.requirements ||
                   chosen.view.deadline <= other.view.deadline));
      }
      tick_off(backlog.take_one(first));
      std::ranges::for_each(
          backlog.take(JobId{between(1U, 30U)}, {between(1U, 4U), between(4U, 9U)}), tick_off);
    }
    RC_ASSERT(backlog.queues().empty());
  });
}

}  // namespace
}  // namespace gridq::testing
