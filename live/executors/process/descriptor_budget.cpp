#include "live/executors/process/descriptor_budget.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>

#include <algorithm>

#include "live/system/log.hpp"

namespace gridq::live {
namespace {

/// Both ends of two pipes, and one for looking into /proc.
constexpr std::size_t descriptors_to_start = 5;
/// Besides its pipes, a task may come to need its log open for writing and for reading.
constexpr std::size_t descriptors_to_come = 2;
/// For the agent's own connections and files.
constexpr std::size_t descriptors_kept = 12;
constexpr Duration between_budget_reviews{1};

std::size_t descriptor_limit_now() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

/// Whether so many more can be opened. The kernel gives out the lowest, so the search starts at the
/// top. Unlike a listing of /proc, poll needs no descriptor itself.
bool has_free_descriptors(std::size_t wanted) {
  std::vector<pollfd> probes;
  for (std::size_t below = descriptor_limit_now(); wanted > 0;) {
    if (below < wanted) {
      return false;
    }
    probes.resize(wanted);
    for (pollfd& probe : probes) {
      probe = {.fd = static_cast<int>(--below)};
    }
    ::poll(probes.data(), probes.size(), 0);
    wanted -= static_cast<std::size_t>(std::ranges::count(probes, POLLNVAL, &pollfd::revents));
  }
  return true;
}

}  // namespace

bool DescriptorBudget::has_room() {
  if (is_full_) {
    return false;
  }
  // The first task may take from what is kept, or a very low limit would let none run.
  const std::size_t besides = running_ == 0 ? 0 : descriptors_kept + running_ * descriptors_to_come;
  is_full_ = !has_free_descriptors(descriptors_to_start + besides);
  if (is_full_) {
    has_refused_ = true;
    review_.ring_by(clock_.now() + (shortage_.empty() ? Duration{} : between_budget_reviews));
  }
  return !is_full_;
}

void DescriptorBudget::on_exit() {
  --running_;
  is_full_ = false;
}

void DescriptorBudget::review() {
  const bool was_short = !shortage_.empty();
  if (has_refused_ && !was_short) {
    shortage_ = fmt::format(
        "short of file descriptors, so it runs fewer tasks at once; raise its limit of {} open "
        "files (ulimit -n, LimitNOFILE)",
        descriptor_limit_now());
    log::warn("{}", shortage_);
  } else if (!has_refused_) {
    shortage_.clear();
  }
  if (was_short == shortage_.empty()) {
    events_.on_change();
  }
  if (std::exchange(has_refused_, false)) {
    review_.ring_by(clock_.now() + between_budget_reviews);
  }
  is_full_ = false;
  events_.on_room();
}

}  // namespace gridq::live
