#include "live/pools/slurm_provider.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

constexpr std::string_view allocation_prefix = "gridq-worker-";
constexpr Duration slurm_answer_time{120};
constexpr Duration between_listings_at_stop{0.5};

std::string in_single_quotes(std::string_view word) {
  return fmt::format("'{}'", fmt::join(split(word, '\''), R"('\'')"));
}

/// Empty if the allocation ended without one.
std::string failure_of(const slurm::ListedJob* job, const LiveWorker& worker) {
  const bool has_failed = job != nullptr && job->state == "FAILED";
  return has_failed ? fmt::format("failed in Slurm's job {}{}", job->id, worker.last_words()) : "";
}

}  // namespace

SlurmProvider::SlurmProvider(Loop& loop, AgentConfig worker, bool shares_files, Events events)
    : loop_(loop),
      worker_(std::move(worker)),
      shares_files_(shares_files),
      events_(std::move(events)) {}

void SlurmProvider::start(const LiveWorker& worker) {
  // The script carries the access file, so the nodes need no folder in common with the broker.
  const fs::path program = worker_.slurm.program.empty() ? gridq_program() : worker_.slurm.program;
  save_private(worker.file(".sh"),
               fmt::format("#!/bin/sh\nexec {} worker - <<'END OF ACCESS'\n{}END OF ACCESS\n",
                           in_single_quotes(program.native()),
                           read_if_there(worker.file(".access")).value_or("")));
  to_submit_.push_back(worker.token);
  follow(worker);
}

void SlurmProvider::follow(const LiveWorker& worker) {
  allocations_.try_emplace(worker.token, Allocation{worker});
  list_within(std::min(worker_.slurm.poll, Duration{1}));
}

void SlurmProvider::stop(const LiveWorker& worker, bool /*was_told*/) {
  std::erase(to_submit_, worker.token);
  allocations_.try_emplace(worker.token, Allocation{worker}).first->second.is_unwanted = true;
  list_within({});
}

void SlurmProvider::list_within(Duration delay) {
  listing_due_ = std::min(listing_due_, loop_.now() + delay);
  turn_.ring_soon();
}

void SlurmProvider::proceed() {
  if (call_) {
    return;
  }
  if (!to_cancel_.empty()) {
    to_cancel_.insert(to_cancel_.begin(), "scancel");
    call(std::exchange(to_cancel_, {}), [](const slurm::Answer& /*answer*/) {});
  } else if (!to_submit_.empty()) {
    submit(allocations_.at(to_submit_.front()).worker);
    to_submit_.pop_front();
  } else if (listing_due_ <= loop_.now()) {
    listing_due_ = never;
    call(slurm::listing_command(), [this](const slurm::Answer& answer) { on_listed(answer); });
  } else {
    turn_.ring_by(listing_due_);
  }
}

void SlurmProvider::call(const slurm::Words& command,
                         std::function<void(const slurm::Answer&)> on_answer) {
  call_.emplace(loop_, command, slurm_answer_time,
                [this, on_answer = std::move(on_answer)](const slurm::Answer& answer) {
                  call_.reset();
                  on_answer(answer);
                  turn_.ring_soon();
                });
}

void SlurmProvider::submit(const LiveWorker& worker) {
  const Needs needs{*worker_.cores, worker_.memory.value_or(Bytes{}), worker_.gpus};
  slurm::Words command = slurm::options_for(worker_.slurm, needs, worker.pool.lifetime);
  command.insert(command.begin(), "sbatch");
  command.insert(
      command.end(),
      {fmt::format("--job-name={}{:016x}", allocation_prefix, worker.token), "--no-requeue",
       "--chdir=/", "--output=" + (shares_files_ ? worker.file(".log").string() : "/dev/null"),
       worker.file(".sh")});
  call(command, [this, token = worker.token](const slurm::Answer& answer) {
    if (answer.failure) {
      events_.on_gone(token, "did not start: " + answer.problem);
    }
  });
}

void SlurmProvider::on_listed(const slurm::Answer& answer) {
  const slurm::Listing listing = slurm::parse_listing(answer.out, allocation_prefix);
  for (auto next = allocations_.begin(); next != allocations_.end();) {
    const std::uint64_t token = next->first;
    Allocation& allocation = (next++)->second;
    list_within(worker_.slurm.poll);
    if (answer.failure) {
      if (std::exchange(allocation.is_unwanted, false)) {
        events_.on_stopped(token, "did not stop: " + answer.problem);
      }
      continue;
    }
    if (std::ranges::count(to_submit_, token) > 0) {
      continue;
    }

    const auto listed = listing.find(fmt::format("{:016x}.0", token));
    const slurm::ListedJob* const job = listed != listing.end() ? &listed->second : nullptr;
    const bool is_over = job != nullptr ? job->has_ended() : ++allocation.times_unlisted > 1;
    if (allocation.is_unwanted && is_over) {
      allocations_.erase(token);
      events_.on_stopped(token, {});
    } else if (allocation.is_unwanted) {
      if (job != nullptr) {
        to_cancel_.push_back(job->id);
      }
      list_within(between_listings_at_stop);
    } else if (is_over) {
      events_.on_gone(token, failure_of(job, allocation.worker));
    } else if (job != nullptr && job->is_over_a_limit() && !job->has_several_partitions()) {
      events_.on_gone(token, "did not start: Slurm never would, because of " + job->reason);
    }
  }
}

}  // namespace gridq::live
