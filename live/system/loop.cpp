#include "live/system/loop.hpp"

// Asio 1.74 uses std::exchange without including this.
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <sys/signalfd.h>

#include <csignal>
#include <map>

#include "live/system/file.hpp"

namespace gridq::live {
namespace {

namespace asio = boost::asio;
using Seconds = std::chrono::duration<double>;

Time read_clock() {
  return Time{Seconds{std::chrono::steady_clock::now().time_since_epoch()}.count()};
}

struct Descriptor {
  asio::posix::stream_descriptor stream;

  Descriptor(asio::io_context& context, int descriptor) : stream(context, descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { stream.release(); }
};

}  // namespace

struct Loop::State {
  asio::io_context context{1};
  asio::steady_timer timer{context};
  std::multimap<Time, std::function<void()>> timers;
  Time now = read_clock();

  void arm_timer() {
    // Very long waits would overflow the clock's count, and are taken a day at a time.
    const Seconds wait{std::min((timers.begin()->first - read_clock()).value(), 86'400.0)};
    timer.expires_after(std::chrono::ceil<asio::steady_timer::duration>(wait));
    timer.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled) {
        run_due_timers();
      }
    });
  }

  void run_due_timers() {
    now = read_clock();
    while (!timers.empty() && timers.begin()->first <= now) {
      timers.extract(timers.begin()).mapped()();
    }
    if (!timers.empty()) {
      arm_timer();
    }
  }

  /// The handler holds the action, so that the action may end its own watch.
  void keep_waiting(const std::weak_ptr<Descriptor>& source,
                    const std::shared_ptr<std::function<void()>>& action) {
    const auto on_ready = [this, source, action](boost::system::error_code error) {
      if (error || source.expired()) {
        return;
      }
      now = read_clock();
      (*action)();
      if (!source.expired()) {
        keep_waiting(source, action);
      }
    };
    source.lock()->stream.async_wait(asio::posix::descriptor_base::wait_read, on_ready);
  }
};

Loop::Loop() : state_(std::make_unique<State>()) {}

Loop::~Loop() = default;

Time Loop::now() const { return state_->now; }

void Loop::at(Time when, std::function<void()> action) {
  if (when <= now()) {
    asio::post(state_->context, [this, action = std::move(action)] {
      state_->now = read_clock();
      action();
    });
  } else if (const auto added = state_->timers.emplace(when, std::move(action));
             added == state_->timers.begin()) {
    state_->arm_timer();
  }
}

Loop::Watch Loop::on_readable(int descriptor, std::function<void()> action) {
  auto source = std::make_shared<Descriptor>(state_->context, descriptor);
  state_->keep_waiting(source, std::make_shared<std::function<void()>>(std::move(action)));
  return source;
}

Loop::Watch Loop::on_signal(int signal, std::function<void()> action) {
  // Blocked and read, not handled: a handler would make ZeroMQ's calls fail with EINTR.
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const auto file = std::make_shared<File>(::signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!*file) {
    throw_errno("cannot wait for signals");
  }
  return on_readable(file->descriptor(), [file, action = std::move(action)] {
    if (signalfd_siginfo info{}; ::read(file->descriptor(), &info, sizeof(info)) > 0) {
      action();
    }
  });
}

void Loop::run_until(const std::function<bool()>& done) {
  state_->context.restart();
  state_->now = read_clock();
  while (!done() && state_->context.run_one() > 0) {
  }
}

}  // namespace gridq::live
