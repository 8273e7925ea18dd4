#include "live/system/disk_threads.hpp"

#include <sys/eventfd.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "live/system/file.hpp"

namespace gridq::live {
namespace {

/// A file server that hangs takes one thread for each queue that touches it.
constexpr std::size_t most_disk_threads = 16;

}  // namespace

struct DiskThreads::Line {
  /// The first may be under way.
  std::list<std::pair<DiskQueue::Work, DiskQueue::Then>> pieces;
  bool used = false;
};

struct DiskThreads::State {
  std::mutex mutex;
  std::condition_variable has_work;
  std::condition_variable has_none;
  std::deque<std::shared_ptr<Line>> ready;
  std::size_t busy_lines = 0;
  std::vector<std::pair<DiskQueue::Then, std::exception_ptr>> finished;
  bool stopping = false;
  std::vector<std::thread> threads;
  File bell{::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
  Loop::Watch watch;

  void add_thread() {
    // The loop reads signals from a descriptor, which needs them blocked in every thread.
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      threads.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      // At a limit on processes, the threads that exist do the work.
    }
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  static std::exception_ptr perform(DiskQueue::Work& work) {
    try {
      std::exchange(work, {})();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void serve() {
    std::unique_lock guard{mutex};
    while (true) {
      has_work.wait(guard, [this] { return stopping || !ready.empty(); });
      if (ready.empty()) {
        return;
      }
      std::shared_ptr<Line> line = std::move(ready.front());
      ready.pop_front();
      auto& [work, then] = line->pieces.front();
      guard.unlock();
      std::exception_ptr error = perform(work);
      guard.lock();
      if (then) {
        finished.emplace_back(std::move(then), std::move(error));
        ::eventfd_write(bell.descriptor(), 1);
      }
      line->pieces.pop_front();
      if (!line->pieces.empty()) {
        ready.push_back(std::move(line));
      } else if (--busy_lines == 0) {
        has_none.notify_all();
      }
    }
  }
};

DiskThreads::DiskThreads(Loop& loop) : loop_(loop), state_(std::make_unique<State>()) {
  if (!state_->bell) {
    throw_errno("cannot start the threads for the disk");
  }
  state_->watch = loop.on_readable(state_->bell.descriptor(), [this] { follow_up(); });
  state_->add_thread();
  if (state_->threads.empty()) {
    throw std::runtime_error("cannot start a thread for the disk; see `ulimit -u`");
  }
}

DiskThreads::~DiskThreads() {
  {
    const std::lock_guard guard{state_->mutex};
    state_->stopping = true;
  }
  state_->has_work.notify_all();
  for (std::thread& thread : state_->threads) {
    thread.join();
  }
}

void DiskThreads::wait() const {
  std::unique_lock guard{state_->mutex};
  state_->has_none.wait(guard, [this] { return state_->busy_lines == 0; });
}

void DiskThreads::follow_up() const {
  eventfd_t rings = 0;
  ::eventfd_read(state_->bell.descriptor(), &rings);
  std::unique_lock guard{state_->mutex};
  const auto finished = std::exchange(state_->finished, {});
  guard.unlock();
  for (const auto& [then, error] : finished) {
    then(error);
  }
}

DiskQueue::DiskQueue(DiskThreads& threads)
    : threads_(&threads), line_(std::make_shared<DiskThreads::Line>()) {}

bool DiskQueue::unused() const { return !line_->used; }

void DiskQueue::run(Work work, Then then) const {
  DiskThreads::State& state = *threads_->state_;
  line_->used = true;
  const std::lock_guard guard{state.mutex};
  line_->pieces.emplace_back(std::move(work), std::move(then));
  if (line_->pieces.size() > 1) {
    return;
  }
  state.ready.push_back(line_);
  if (++state.busy_lines > state.threads.size() && state.threads.size() < most_disk_threads) {
    state.add_thread();
  }
  state.has_work.notify_one();
}

}  // namespace gridq::live
