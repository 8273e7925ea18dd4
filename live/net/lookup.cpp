#include "live/net/lookup.hpp"

#include <csignal>
#include <future>
#include <thread>

namespace gridq::live {
namespace {

/// A thread inherits this. Otherwise it would be killed by the signals that the loop reads.
class AllSignalsBlocked {
 public:
  AllSignalsBlocked() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  AllSignalsBlocked(const AllSignalsBlocked&) = delete;
  AllSignalsBlocked& operator=(const AllSignalsBlocked&) = delete;
  ~AllSignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

Lookup::Lookup(Loop& loop, Endpoint endpoint, std::function<void(Resolved)> on_found) {
  Pipe pipe = Pipe::make();
  done_ = std::move(pipe.reader);
  std::promise<Resolved> promise;
  watch_ =
      loop.on_readable(done_.descriptor(),
                       [this, found = std::make_shared<std::future<Resolved>>(promise.get_future()),
                        on_found = std::move(on_found)] {
                         watch_.reset();
                         on_found(found->get());
                       });
  const AllSignalsBlocked blocked;
  // Detached, so that stopping does not wait for the name server either.
  std::thread{[endpoint = std::move(endpoint), promise = std::move(promise),
               closed_at_end = std::move(pipe.writer)]() mutable {
    promise.set_value(Resolved{endpoint});
  }}.detach();
}

}  // namespace gridq::live
