// The one thread on which a live agent or client runs: Boost.Asio, kept behind this header.
#pragma once

#include <memory>

#include "agents/ports.hpp"

namespace gridq::live {

class Loop final : public Clock {
 public:
  /// Ends a watch when it is destroyed, also from inside its own action.
  using Watch = std::shared_ptr<void>;

  Loop();
  ~Loop() override;

  /// Monotonic, and fixed while one event is handled.
  Time now() const override;
  void at(Time when, std::function<void()> action) override;
  void soon(std::function<void()> action) { at(now(), std::move(action)); }

  /// `action` runs whenever the descriptor can be read. The watch must end before it is closed.
  [[nodiscard]] Watch on_readable(int descriptor, std::function<void()> action);
  [[nodiscard]] Watch on_signal(int signal, std::function<void()> action);

  void run_until(const std::function<bool()>& done);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Timers for an object that may be destroyed before they are due.
class Timers {
 public:
  explicit Timers(Loop& loop) : loop_(loop) {}

  void after(Duration delay, std::function<void()> action) {
    loop_.at(loop_.now() + delay, [alive = std::weak_ptr{alive_}, action = std::move(action)] {
      if (!alive.expired()) {
        action();
      }
    });
  }
  void cancel_all() { alive_ = std::make_shared<bool>(); }

 private:
  Loop& loop_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace gridq::live
