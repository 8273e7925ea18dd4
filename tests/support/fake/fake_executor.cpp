#include "tests/support/fake/fake_executor.hpp"

#include <csignal>
#include <utility>

#include "agents/told_to_end.hpp"

namespace gridq::testing {

bool Execution::runs_at(Time time) const {
  return started <= time && time < ended && std::ranges::none_of(pauses, [&](const auto& pause) {
           return pause.first <= time && time < pause.second;
         });
}

std::vector<Execution> Stage::executions_of(JobId job) const {
  std::vector<Execution> found;
  std::ranges::copy_if(executions, std::back_inserter(found),
                       [&](const Execution& execution) { return execution.task.job == job; });
  return found;
}

void FakeExecutor::attach(Resource* resource) {
  resource_ = resource;
  for (const auto& [ticket, job] : std::exchange(jobs_, {})) {
    if (job.execution != nullptr) {
      job.execution->ended = clock_.now();
      job.execution->stopped = true;
    }
  }
}

void FakeExecutor::hand_over_to(Resource& resource) {
  resource_ = &resource;
  std::erase_if(jobs_, [&](const auto& entry) {
    Execution* const execution = entry.second.execution;
    if (execution != nullptr && execution->stopped) {
      execution->ended = clock_.now();
    }
    return execution != nullptr ? execution->stopped : !entry.second.usage;
  });
  for (auto& [ticket, job] : jobs_) {
    if (job.usage) {
      resource.adopt(job.dispatch);
      // The process executor too hands over that it had told a task to end.
      resource.on_exit(ticket, job.was_stopped ? told_to_end() : job.ending, *job.usage,
                       Bytes{job.bytes.size()});
    }
  }
  for (auto& [ticket, job] : jobs_) {
    if (!job.usage) {
      job.execution->suspended ? set_suspended(ticket, false)
                               : end_after(job.due - clock_.now(), ticket);
      resource.adopt(job.dispatch, {.gpus = job.execution->gpus});
      resource.on_launch(ticket);
    }
  }
}

void FakeExecutor::prepare(Ticket ticket, const Dispatch& dispatch) {
  const bool is_first = jobs_.emplace(ticket, Job{dispatch}).second;
  GRIDQ_CHECK(is_first);
}

void FakeExecutor::start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) {
  Job& job = jobs_.at(ticket);
  const TaskId task = job.dispatch.attempt.task;
  const Script& script = stage_.scripts[task.job];
  const std::size_t turn =
      std::min(stage_.executions_of(task.job).size(), script.endings.size() - 1);
  job.execution = &stage_.executions.emplace_back(
      Execution{name_, task, job.dispatch.needs, {gpus.begin(), gpus.end()}, clock_.now()});
  job.execution->lane = lane;
  job.execution->class_key = job.dispatch.class_key;
  job.execution->command = job.dispatch.program;
  job.ending = script.endings[turn];
  end_after(script.takes, ticket);
}

void FakeExecutor::stop(Ticket ticket) {
  jobs_.at(ticket).was_stopped = jobs_.at(ticket).execution->stopped = true;
  jobs_.at(ticket).ending = {Ending::Kind::signalled, SIGKILL};
  end_after(1_ms, ticket);
}

void FakeExecutor::set_suspended(Ticket ticket, bool suspended) {
  Job& job = jobs_.at(ticket);
  Execution& execution = *job.execution;
  if (std::exchange(execution.suspended, suspended) == suspended || execution.needs.is_replica()) {
    return;
  }
  if (suspended) {
    execution.pauses.emplace_back(clock_.now(), never);
  } else {
    execution.pauses.back().second = clock_.now();
    end_after(job.due - execution.pauses.back().first, ticket);
  }
}

Bytes FakeExecutor::resident(Ticket ticket) const {
  return stage_.scripts.at(jobs_.at(ticket).dispatch.attempt.task.job).uses;
}

void FakeExecutor::end_after(Duration span, Ticket ticket) {
  Execution* const execution = jobs_.at(ticket).execution;
  const Time due = jobs_.at(ticket).due = clock_.now() + span;
  clock_.at(due, [this, ticket, due, execution] {
    if (execution->ended < never || jobs_.at(ticket).due != due ||
        (execution->suspended && !execution->needs.is_replica())) {
      return;
    }
    execution->ended = clock_.now();
    Job& job = jobs_.at(ticket);
    job.execution = nullptr;
    job.usage = {.wall = execution->ended - execution->started, .peak_memory = resident(ticket)};
    resource_->on_exit(ticket, job.ending, *job.usage, Bytes{job.bytes.size()});
  });
}

std::optional<Reading> FakeExecutor::measure(Ticket ticket) {
  const double demand = stage_.scripts.at(jobs_.at(ticket).dispatch.attempt.task.job).demand;
  return Reading{.cpu = demand, .demand = demand};
}

Payload FakeExecutor::read(Ticket ticket, Bytes offset, Bytes size) {
  return {size, jobs_.at(ticket).bytes.substr(offset.value(), size.value())};
}

void FakeExecutor::append(Ticket ticket, const Payload& payload) {
  jobs_.at(ticket).bytes += payload.bytes;
}

void FakeExecutor::discard(Ticket ticket) {
  GRIDQ_CHECK(jobs_.at(ticket).execution == nullptr);
  jobs_.erase(ticket);
}

}  // namespace gridq::testing
