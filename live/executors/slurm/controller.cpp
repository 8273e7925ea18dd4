#include "live/executors/slurm/controller.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.hpp"
#include "live/system/log.hpp"
#include "live/system/machine.hpp"

namespace gridq::live::slurm {
namespace {

/// What Slurm's default MaxArraySize allows.
constexpr std::size_t usual_largest_array = 1000;
/// An attempt waits this long for others to join its array.
constexpr Duration gathering{0.1};
constexpr Duration call_patience{60};
constexpr Duration first_pause{0.5};
constexpr Duration longest_pause{30};
constexpr std::size_t most_cancelled_at_once = 5000;

}  // namespace

std::string folder_name(Ticket ticket) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(ticket));
}

Controller::Controller(Loop& loop, const Setup& setup, Events events)
    : loop_(loop),
      setup_(setup),
      events_(std::move(events)),
      largest_array_(usual_largest_array),
      room_(usual_largest_array) {}

void Controller::submit(Ticket ticket, Words options) {
  waiting_.push_back({ticket, std::move(options), loop_.now()});
  turn_.ring_by(loop_.now() + gathering);
}

void Controller::recall(Ticket ticket) {
  waiting_.remove_if([&](const Waiting& waiting) { return waiting.ticket == ticket; });
}

void Controller::cancel(Words ids) {
  to_cancel_ = std::move(ids);
  to_cancel_.resize(std::min(to_cancel_.size(), most_cancelled_at_once));
  turn_.ring_soon();
}

void Controller::list_within(Duration delay) {
  listing_due_ = std::min(listing_due_, loop_.now() + std::min(delay, setup_.config.poll));
  turn_.ring_by(listing_due_);
}

void Controller::proceed() {
  if (call_) {
    return;
  }
  const Time batch_due = waiting_.empty() ? never : waiting_.front().since + gathering;
  const Time due =
      to_cancel_.empty() ? std::max(std::min(listing_due_, batch_due), paused_until_) : loop_.now();
  if (due > loop_.now()) {
    turn_.ring_by(due);
  } else if (!to_cancel_.empty()) {
    Words command = std::exchange(to_cancel_, {});
    command.insert(command.begin(), {"scancel", "--quiet"});
    call(command, [](const Answer& answer) {
      if (answer.failure) {
        log::warn("{}", printable(answer.problem));
      }
    });
  } else if (listing_due_ <= loop_.now()) {
    listing_due_ = never;
    call(listing_command(), [this](const Answer& answer) { on_listed(answer); });
  } else {
    submit_batch();
  }
}

void Controller::call(const Words& command, std::function<void(const Answer&)> on_answer) {
  call_.emplace(loop_, command, call_patience,
                [this, on_answer = std::move(on_answer)](const Answer& answer) {
                  call_.reset();
                  on_answer(answer);
                  turn_.ring_soon();
                });
}

void Controller::submit_batch() {
  const Words options = waiting_.front().options;
  std::vector<Ticket> batch;
  for (auto next = waiting_.begin(); next != waiting_.end() && batch.size() < room_;) {
    if (const auto waiting = next++; waiting->options == options) {
      batch.push_back(waiting->ticket);
      waiting_.erase(waiting);
    }
  }
  const std::string name = random_token().substr(0, 12);
  Words command{"sbatch", "--export=ALL"};
  command.insert(command.end(), options.begin(), options.end());
  // The broker decides what runs again, and where.
  command.insert(command.end(), {"--job-name=" + setup_.job_prefix + name, "--no-requeue",
                                 "--chdir=/", "--output=/dev/null"});
  if (batch.size() > 1) {
    command.push_back(fmt::format("--array=0-{}", batch.size() - 1));
  }
  command.insert(command.end(),
                 {setup_.script, setup_.config.program, setup_.resource, setup_.tasks, name});
  for (std::size_t index = 0; index < batch.size(); ++index) {
    command.push_back(folder_name(batch[index]));
    events_.on_slot(batch[index], fmt::format("{}.{}", name, index));
  }
  call(command, [this, batch](const Answer& answer) { on_submitted(batch, answer); });
}

void Controller::on_submitted(const std::vector<Ticket>& batch, const Answer& answer) {
  const std::size_t half = std::max<std::size_t>(batch.size() / 2, 1);
  list_within(forever);
  if (!answer.failure) {
    room_ = std::min(room_ * 2, largest_array_);
    pause_ = {};
    last_problem_.clear();
    std::ranges::for_each(batch, events_.on_accepted);
  } else if (answer.failure == Failure::array_too_large && batch.size() > 1) {
    room_ = largest_array_ = half;
    list_within({});
  } else if (answer.failure == Failure::passing || answer.failure == Failure::too_many) {
    room_ = answer.failure == Failure::too_many ? half : room_;
    hold_back(answer.problem);
  } else {
    log::warn("{}", printable(answer.problem));
    for (const Ticket ticket : batch) {
      events_.on_refused(ticket, answer.problem);
    }
  }
}

void Controller::on_listed(const Answer& answer) {
  if (answer.failure) {
    hold_back(answer.problem);
    return;
  }
  Listing listing = parse_listing(answer.out, setup_.job_prefix);
  const bool needs_limits = std::ranges::any_of(listing, [](const auto& entry) {
    return entry.second.is_over_a_limit() && entry.second.has_several_partitions();
  });
  auto pass_on = [this, listing = std::move(listing)](const Answer& limits) {
    Listing judged = listing;
    rule_out(judged, limits.out);
    events_.on_listing(judged);
  };
  needs_limits ? call(limits_command(), pass_on) : pass_on({});
}

/// Nothing more is submitted until a listing has shown what the controller has.
void Controller::hold_back(const std::string& problem) {
  if (std::exchange(last_problem_, problem) != problem) {
    log::warn("jobs wait for Slurm: {}", printable(problem));
  }
  events_.on_held_back(problem);
  pause_ = std::min(std::max(pause_ * 2, first_pause),
                    std::clamp(setup_.config.poll * 4, first_pause, longest_pause));
  paused_until_ = loop_.now() + pause_;
  list_within({});
}

}  // namespace gridq::live::slurm
