#include "broker/dispatch/fair_share.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// A second of the whole grid adds this many seconds to the keys of its user's tasks. It is so
/// large that not even the size of a huge array shifts the shares.
constexpr double handicap_per_use = 1e5;
constexpr Duration use_half_life{86'400};
/// A newcomer is at most this far ahead of the least served, or a few tasks' lengths if that is
/// more.
constexpr Duration newcomer_credit{600};
constexpr double lengths_of_credit = 3;
/// Deadlines may take a user this far ahead of one other who waits, and half as far ahead of two.
/// Where tasks are long, it is a few tasks' lengths too.
constexpr Duration most_borrowed{4.5 * 3600};
constexpr double lengths_borrowed = 2;
/// An array that needs more rounds of the grid than this lets pass, whatever its deadline, those
/// who have had less than `rounds_let_pass` of them.
constexpr double rounds_of_long_array = 6;
constexpr double rounds_let_pass = 2;

double fading(Duration age) { return std::exp2(-std::max(age / use_half_life, 0.0)); }

void settle_account(Account& account, Time now) {
  if (account.settled == now) {
    return;
  }
  for (std::size_t scale = 0; scale < account.used.size(); ++scale) {
    account.used[scale] = account.used_at(scale, now);
  }
  account.settled = now;
}

}  // namespace

Account& FairShare::account_of(const std::string& user) {
  const auto [entry, is_new] = accounts_.try_emplace(user);
  if (is_new) {
    entry->second.number = static_cast<std::uint16_t>(accounts_.size());
    entry->second.settings = people_.settings_of(user);
  }
  return entry->second;
}

void FairShare::count(const Assignment& task, int sign, Time now) {
  Account& account = *task.owner->account;
  settle_account(account, now);
  const auto change = [&](auto& sum, auto part) { sum = sign > 0 ? sum + part : sum - part; };
  change(account.tasks, 1U);
  change(account.cpus, task.threads());
  change(account.gpu_parts, task.job->needs().gpu_parts());

  const double portion = task.loans > 0 ? 0 : task.portion;
  // The scale below is charged too, or a user would gain whenever an estimate crossed a border.
  for (std::size_t scale = std::max<std::size_t>(task.scale, 1) - 1; scale < account.used.size();
       ++scale) {
    change(account.placed[scale], task.state == Assignment::State::paused ? 0 : portion);
    change(account.running[scale], task.state == Assignment::State::running ? portion : 0);
  }
  if (account.tasks == 0) {
    account.placed = account.running = {};  // Rid of rounding errors.
  }
}

std::size_t FairShare::scale_of(const Account& account, Duration length, const Claim& claim) {
  length = std::min(length, claim.allowed);
  const bool has_turn = claim.turn_length > Duration{};
  // Each is four times as long as the last, from a second on.
  const auto own = static_cast<std::size_t>(std::clamp(
      std::ceil(std::log2(length.value()) / 2), 0.0, static_cast<double>(account.used.size() - 1)));
  for (std::size_t scale = 0; has_turn && scale < own; ++scale) {
    if (account.running[scale] > 1e-9) {
      return scale + 1;
    }
  }
  return own;
}

void FairShare::weigh(Claim& claim, const Job& job, Duration length, std::size_t scale, Time now,
                      const Account* copy) const {
  const bool is_long_array = job.view.is_array && claim.size > length * rounds_of_long_array;
  if (!is_contested()) {
    claim.handicap = {};
    claim.borrows = !is_long_array;
    return;
  }

  const Account& account = copy != nullptr ? *copy : *job.account;
  const double used = account.used_at(scale, now);
  const double held = std::max(account.placed[scale], 0.0) / account.weight;
  claim.handicap = (Duration{used} + horizon_ * held) * handicap_per_use;

  const double others = std::max(waiting_users_ - (account.waits ? 1 : 0), 1.0);
  const Duration credit = std::max(most_borrowed, horizon_ * 2 * lengths_borrowed);
  const bool has_credit = used - level_ < credit.value() / others;
  // A task that was sent on credit keeps it, or its work so far would be for nothing.
  claim.borrows = !is_long_array && (claim.borrows || has_credit);
  const bool is_due =
      claim.time_left > Duration{} && claim.time_left < forever && claim.patience <= Duration{};
  if (is_long_array && has_credit && is_due) {
    claim.handicap = std::min(claim.handicap, length * rounds_let_pass * handicap_per_use);
  }
}

double FairShare::least_waiting_use() const {
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [name, account] : accounts_) {
    least = account.waits ? std::min(least, account.used.back()) : least;
  }
  return least;
}

/// Only a lead over someone who waits is kept whole. So shares that were lent are not paid back.
void FairShare::forgive(Time now) {
  const double fade = fading(now - reviewed_.value_or(now));
  for (auto& [name, account] : accounts_) {
    settle_account(account, now);
  }
  const double credit = std::max(newcomer_credit, horizon_ * 2 * lengths_of_credit).value();
  const double least = least_waiting_use();
  for (auto& [name, account] : accounts_) {
    for (double& used : account.used) {
      const double kept =
          std::isinf(least) ? std::min(used, credit) : used - std::max(least - credit, 0.0);
      used = std::max(kept, 0.0) * fade;
    }
  }
}

void FairShare::review(const Survey& survey, Time now) {
  if (survey.mean_length > Duration{}) {
    horizon_ = survey.mean_length / 2;
  }
  forgive(now);
  reviewed_ = now;

  busy_users_ = 0;
  waiting_users_ = static_cast<double>(survey.waiting.size());
  double shares = 0;
  for (auto& [name, account] : accounts_) {
    account.waits = survey.waiting.contains(&account);
    account.has_work = account.waits || account.tasks > 0;
    busy_users_ += account.has_work ? 1 : 0;
    shares += account.has_work ? account.settings.share : 0;
  }
  for (auto& [name, account] : accounts_) {
    account.weight =
        account.has_work ? account.settings.share * static_cast<double>(busy_users_) / shares : 1;
  }
  level_ = least_waiting_use();
}

void FairShare::restore(const std::string& user, const ByScale& used, Duration age) {
  Account& account = account_of(user);
  std::ranges::transform(used, account.used.begin(), [&](double one) { return one * fading(age); });
  account.waits = true;  // Until the first review knows better, nothing is forgiven.
}

}  // namespace gridq
