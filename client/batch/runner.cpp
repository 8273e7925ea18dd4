#include "client/batch/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/progress_bar.hpp"
#include "base/strings.hpp"
#include "client/outcomes.hpp"
#include "client/transfer.hpp"

namespace gridq::batch {
namespace {

constexpr Duration between_checks{0.5};

class Runner {
 public:
  Runner(const Request& request, const Prepared& prepared)
      : request_(request),
        agenda_(prepared.agenda),
        client_(*prepared.client),
        dispatcher_(dispatcher_for(prepared.agenda, prepared.plan, request)),
        progress_(agenda_.batch),
        run_{std::vector<Outcome>(agenda_.entries.size())} {}

  Run run() && {
    client_.catch_interrupts();
    try {
      while (!progress_.is_over()) {
        step();
      }
    } catch (const Interrupted&) {
      run_.interrupted = true;
      cancel_all();
    }
    return std::move(run_);
  }

 private:
  Duration now() const {
    return Duration{
        std::chrono::duration<double>{std::chrono::steady_clock::now() - began_}.count()};
  }

  Outcome& outcome_on(SlotIndex slot) { return run_.outcomes[progress_.running_on(slot)->task]; }

  void step() {
    if (now() >= next_check_) {
      check_resources();
      next_check_ = now() + between_checks;
    }
    bool all_accepted = true;
    for (const Booking& booking : dispatcher_->dispatch(progress_, now())) {
      all_accepted = submit(booking) && all_accepted;
    }
    if (!all_accepted) {
      return;
    }
    if (const bool stalled = slot_of_.empty();
        std::exchange(stalled_, stalled) != stalled && stalled) {
      note("the remaining tasks wait for a node that can run them; Ctrl-C gives up");
    }
    const std::size_t completed = run_.count(TaskState::completed);
    bar_.show(static_cast<double>(completed) / static_cast<double>(run_.outcomes.size()),
              fmt::format("{} of {} tasks", completed, run_.outcomes.size()));
    Await await{.patience = between_checks};
    for (const auto& [job, slot] : slot_of_) {
      await.jobs.push_back(job);
    }
    for (const JobInfo& job : client_.ask<Found>(std::move(await)).jobs) {
      on_end(job);
    }
  }

  bool submit(const Booking& booking) {
    const Entry& entry = agenda_.entries[booking.task];
    try {
      auto [order, inputs] = prepare_task(request_.job_for(entry), entry);
      order.terms.requirements.tags.push_back('@' + agenda_.slots[booking.slot].node);
      if (!client_.is_owner()) {
        upload(client_, order, inputs, nullptr);
      }
      const JobId job = client_.ask<Accepted>(std::move(order)).job;
      run_.outcomes[booking.task].job = job;
      slot_of_[job] = booking.slot;
      return true;
    } catch (const InputError& error) {
      fail(booking.slot, TaskState::failed, error.what());
      return false;
    }
  }

  TaskRecord record_of(JobId job) { return client_.ask<Explanation>(Explain{{job}}).record; }

  void on_end(const JobInfo& job) {
    const Duration end = run_.makespan = now();
    const TaskRecord record = record_of(job.id);
    const SlotIndex slot = slot_of_.extract(job.id).mapped();
    Booking ran = *progress_.running_on(slot);
    ran.start = std::max(ran.start, end - record.usage.wall);
    ran.end = end;
    Outcome& outcome = outcome_on(slot);
    outcome.ran = ran;
    if (record.state != TaskState::completed) {
      fail(slot, record.state, describe_ending(record));
      return;
    }
    if (job.holds_outputs) {
      fetch_outputs(client_, job.id, request_.job.cwd.empty() ? "." : request_.job.cwd);
    }
    outcome.state = TaskState::completed;
    progress_.finish(slot);
  }

  void fail(SlotIndex slot, TaskState state, const std::string& error) {
    Outcome& outcome = outcome_on(slot);
    outcome.state = state;
    outcome.error = error;
    bar_.erase();
    fmt::print(stderr, "gridq: task {} {} on {}{}{}\n",
               printable(agenda_.entries[progress_.running_on(slot)->task].id), to_text(state),
               printable(agenda_.slots[slot].node), error.empty() ? "" : ": " + printable(error),
               outcome.ran ? fmt::format("; see `gridq logs {}`", label_of(*outcome.job)) : "");
    progress_.fail(slot);
  }

  void check_resources() {
    std::map<std::string, std::string> states;
    for (const AgentStatus& agent : client_.ask<Status>(GetStatus{}).agents) {
      states[agent.name] = agent.state;
    }
    std::set<std::string> changed;
    for (SlotIndex slot = 0; slot < agenda_.slots.size(); ++slot) {
      const std::string& node = agenda_.slots[slot].node;
      const bool usable = states[node] == "up";
      if (usable != progress_.is_usable(slot) && changed.insert(node).second) {
        note(fmt::format("{} is {}", node, states[node]));
      }
      progress_.set_usable(slot, usable);
      if (!usable && progress_.running_on(slot)) {
        take_back_if_given_up(slot);
      }
    }
  }

  /// For as long as the broker holds the lease, the task may still be running there.
  void take_back_if_given_up(SlotIndex slot) {
    Outcome& outcome = outcome_on(slot);
    const JobId job = *outcome.job;
    if (const TaskRecord record = record_of(job); record.state == TaskState::waiting &&
                                                  !record.under_way &&
                                                  client_.ask<Done>(Cancel{{job}}).count > 0) {
      ++outcome.moves;
      slot_of_.erase(job);
      progress_.take_back(slot);
    }
  }

  void cancel_all() {
    try {
      for (const auto& [job, slot] : slot_of_) {
        if (client_.ask<Done>(Cancel{{job}}).count > 0) {
          outcome_on(slot).state = TaskState::cancelled;
        } else {
          outcome_on(slot).state = record_of(job).state;
        }
      }
    } catch (const Interrupted&) {
      note("some jobs may still run; `gridq jobs` lists them");
    }
    run_.makespan = now();
  }

  void note(const std::string& what) {
    bar_.erase();
    fmt::print(stderr, "gridq: {}\n", printable(what));
    run_.incidents.push_back({now(), what});
  }

  const Request& request_;
  const Agenda& agenda_;
  Client& client_;
  std::unique_ptr<Dispatcher> dispatcher_;
  Progress progress_;
  Run run_;
  /// The jobs that have not ended.
  std::map<JobId, SlotIndex> slot_of_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Duration next_check_;
  bool stalled_ = false;
  ProgressBar bar_;
};

}  // namespace

std::size_t Run::count(TaskState state) const {
  return static_cast<std::size_t>(std::ranges::count(outcomes, state, &Outcome::state));
}

Run run_batch(const Request& request, const Prepared& prepared) {
  return Runner{request, prepared}.run();
}

}  // namespace gridq::batch
