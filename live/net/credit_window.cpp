#include "live/net/credit_window.hpp"

#include <algorithm>

namespace gridq::live {
namespace {

constexpr Bandwidth guessed_rate{125e6};
constexpr Bytes largest_window{8'000'000};
/// Timers fire late; the cap lets a link make up this much.
constexpr Duration pacing_slack{0.005};
/// A peer's turn on a busy CPU comes this much later than its best, which the round trip leaves
/// out.
constexpr Duration scheduling_delay{0.002};

}  // namespace

Bandwidth CreditWindow::rate() const {
  const Bandwidth unmeasured = cap_ < unlimited ? cap_ : guessed_rate;
  return measured_ > Bandwidth{} ? std::min(measured_, cap_) : unmeasured;
}

Bytes CreditWindow::size() const {
  if (measured_ == Bandwidth{}) {
    return chunk_ * 2;
  }
  // Twice what is in flight at the measured rate, so that the rate can grow.
  const double wanted = 2 * measured_.value() * (round_trip_ + scheduling_delay).value();
  return std::clamp(Bytes{static_cast<std::uint64_t>(wanted)}, chunk_ * 2, largest_window);
}

void CreditWindow::on_sent(Bytes payload, Time now) {
  paced_until_ = std::max(paced_until_, now - pacing_slack) + payload / cap_;
  // An idle link would measure the sender's pauses. Credit that is used at once is no pause.
  if (flights_.empty() && now > last_credit_) {
    mark_ = {sent_, now};
  }
  sent_ += payload;
  flights_.push_back({sent_, now});
}

void CreditWindow::on_credit(Bytes confirmed, Time now) {
  const bool was_full = !has_room();
  confirmed_ = std::clamp(confirmed, confirmed_, sent_);
  last_credit_ = now;
  for (; !flights_.empty() && flights_.front().end <= confirmed_; flights_.pop_front()) {
    round_trip_ = std::min(round_trip_, now - flights_.front().sent);
  }
  const Duration elapsed = now - mark_.sent;
  if (confirmed_ >= mark_.end + size() * 2 && elapsed > Duration{}) {
    const Bandwidth sample{(confirmed_ - mark_.end).real() / elapsed.value()};
    // While the window has room, the sender is the limit, and the link may be faster.
    if (was_full || (measured_ > Bandwidth{} && sample > measured_)) {
      measured_ = measured_ > Bandwidth{} ? (measured_ + sample) / 2 : sample;
    }
    mark_ = {confirmed_, now};
  }
}

}  // namespace gridq::live
