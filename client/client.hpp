// A command's connection to a broker. It rides out a restart of the broker.
#pragma once

#include "live/grid/access.hpp"
#include "messages/client.hpp"

namespace gridq {

/// Ctrl-C or SIGTERM came while the client waited.
struct Interrupted {};

class Client {
 public:
  /// `is_owner` tells that the broker runs from this user's own state folder.
  Client(live::Access access, bool is_owner);
  ~Client();

  const live::Access& access() const { return access_; }
  bool is_owner() const { return is_owner_; }

  bool has_given_up() const { return failure_.has_value(); }

  /// From now on Ctrl-C makes `ask` and `pause` throw Interrupted, in place of ending the process.
  /// Requests that change something are seen through first.
  void catch_interrupts();

  /// While the client waits for a job, `check` is called every second and whenever the broker
  /// cannot be reached. What it throws ends the wait.
  void while_waiting(std::function<void()> check) { check_ = std::move(check); }

  /// Throws the broker's refusal, or that it cannot be reached.
  template <class Expected>
  Expected ask(Question question) {
    Answer answer = exchange(std::move(question));
    if (auto* const expected = std::get_if<Expected>(&answer)) {
      return std::move(*expected);
    }
    throw std::runtime_error("the broker's answer is not understood; upgrade gridq");
  }

  /// Throws unless the broker can be reached and knows the key.
  void greet();
  void pause(Duration duration);

  /// Calls `visit` for each record of the page and those after it, until it returns false.
  void each_record(Page page, const std::function<bool(const TaskRecord&)>& visit);

 private:
  Answer exchange(Question question);
  void on_failure(const live::Dialer::Failure& failure);
  void check_later();

  live::Access access_;
  bool is_owner_;
  live::Loop loop_;
  std::unique_ptr<zmq::context_t> context_;
  std::vector<live::Loop::Watch> signals_;
  bool interrupted_ = false;

  bool connected_ = false;
  /// When it began to call, or lost its connection.
  Time unheard_since_;
  Duration patience_;
  std::function<void()> check_;
  /// Its latest question was one that waits for a job.
  bool waits_ = false;
  bool check_due_ = false;
  std::optional<std::string> failure_;
  std::uint64_t number_ = 0;
  /// Until it is answered.
  std::optional<Envelope> request_;
  std::optional<Answer> answer_;
  live::Dialer dialer_;
};

}  // namespace gridq
