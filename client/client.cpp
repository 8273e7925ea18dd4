#include "client/client.hpp"

#include <fmt/core.h>
#include <zmq.hpp>

#include <charconv>
#include <csignal>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "live/net/socket.hpp"
#include "messages/codec.hpp"

namespace gridq {
namespace {

/// The broker would hang up on a message that is too large, and it would be sent for ever.
constexpr Bytes largest_request = live::largest_message - Bytes{1'000'000};
constexpr Duration first_patience{3};
constexpr Duration restart_patience{60};
constexpr Duration between_checks_of_grid{1};

/// The ticket at the end of the variable that marks a job's processes, if this is one of them.
Ticket own_attempt() {
  constexpr std::size_t digits = 16;
  const char* const value = std::getenv("GRIDQ_ATTEMPT");
  const std::string_view marker = value != nullptr ? value : "";
  std::uint64_t ticket = 0;
  if (marker.size() >= digits) {
    std::from_chars(marker.end() - digits, marker.end(), ticket, 16);
  }
  return Ticket{ticket};
}

}  // namespace

Client::Client(live::Access access, bool is_owner)
    : access_(std::move(access)),
      is_owner_(is_owner),
      context_(std::make_unique<zmq::context_t>()),
      unheard_since_(loop_.now()),
      patience_(first_patience),
      dialer_(
          loop_, *context_, access_.call(),
          {.on_open =
               [this] {
                 connected_ = true;
                 if (request_) {
                   dialer_.send(*request_);
                 }
               },
           .on_envelope =
               [this](const Envelope& envelope, const std::string& /*payload*/) {
                 if (auto reply = decode<Reply>(envelope.body); reply && reply->number == number_) {
                   answer_ = std::move(reply->answer);
                 }
               },
           .on_close =
               [this] {
                 connected_ = false;
                 unheard_since_ = loop_.now();
                 patience_ = restart_patience;
               },
           .on_failure = [this](const live::Dialer::Failure& failure) { on_failure(failure); }}) {}

Client::~Client() = default;

void Client::on_failure(const live::Dialer::Failure& failure) {
  if (waits_ && check_) {
    check_();
  }
  // Its own broker has the expected key, and so only lacks room.
  const Duration allowed = is_owner_ && failure.turned_away ? restart_patience : patience_;
  if (failure.refused || loop_.now() >= unheard_since_ + allowed) {
    failure_ =
        fmt::format("cannot reach the broker {} ({})", access_.broker, printable(failure.reason));
  }
}

void Client::check_later() {
  if (!waits_ || !check_ || std::exchange(check_due_, true)) {
    return;
  }
  loop_.at(loop_.now() + between_checks_of_grid, [this] {
    check_due_ = false;
    check_();
    check_later();
  });
}

void Client::catch_interrupts() {
  if (!signals_.empty()) {
    return;
  }
  for (const int signal : {SIGINT, SIGTERM}) {
    signals_.push_back(loop_.on_signal(signal, [this] { interrupted_ = true; }));
  }
}

Answer Client::exchange(Question question) {
  const bool changes =
      std::holds_alternative<Order>(question) || std::holds_alternative<Retry>(question) ||
      std::holds_alternative<Cancel>(question) || std::holds_alternative<ChangeJobs>(question);
  waits_ = std::holds_alternative<Order>(question) || std::holds_alternative<Watch>(question) ||
           std::holds_alternative<Await>(question) ||
           std::holds_alternative<ReadEvents>(question) ||
           (std::holds_alternative<Read>(question) && std::get<Read>(question).follow);
  check_later();
  request_ = Envelope{Envelope::Kind::request,
                      encode(Request{++number_, std::move(question), own_attempt()})};
  if (const Bytes size{request_->body.size()}; size > largest_request) {
    request_.reset();
    throw InputError(fmt::format("the job's description takes {}, and can take {}; split it",
                                 gridq::to_text(size), gridq::to_text(largest_request)));
  }
  answer_.reset();
  dialer_.send(*request_);
  loop_.run_until(
      [&] { return answer_ || failure_ || (interrupted_ && !(changes && connected_)); });
  request_.reset();
  if (!answer_ && std::exchange(interrupted_, false)) {
    throw Interrupted{};
  }
  if (!answer_) {
    throw std::runtime_error(*failure_);
  }
  if (const auto* problem = std::get_if<Problem>(&*answer_)) {
    if (problem->bad_input) {
      throw InputError(printable(problem->message));
    }
    throw std::runtime_error(printable(problem->message));
  }
  return std::move(*answer_);
}

void Client::greet() {
  loop_.run_until([&] { return connected_ || failure_; });
  if (failure_) {
    throw std::runtime_error(*failure_);
  }
}

void Client::pause(Duration duration) {
  bool over = false;
  live::Timers timers{loop_};
  timers.after(duration, [&] { over = true; });
  loop_.run_until([&] { return over; });
  if (std::exchange(interrupted_, false)) {
    throw Interrupted{};
  }
}

void Client::each_record(Page page, const std::function<bool(const TaskRecord&)>& visit) {
  for (bool more = true; more;) {
    const auto found = ask<Records>(page);
    for (const TaskRecord& record : found.records) {
      if (!visit(record)) {
        return;
      }
      page.target.tasks.first = record.tasks.last + 1;
    }
    more = found.more;
  }
}

}  // namespace gridq
