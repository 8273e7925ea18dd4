#include "sim/child_runs.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <span>
#include <system_error>

namespace gridq::sim {
namespace {

void check(bool succeeded, const char* action) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), action);
  }
}

/// Memory that the children write and the parent reads.
class SharedProgress {
 public:
  explicit SharedProgress(std::size_t count) {
    void* const memory = ::mmap(nullptr, (count + 1) * sizeof(double), PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    check(memory != MAP_FAILED, "cannot map memory");
    shares_ = {static_cast<double*>(memory), count};
  }
  ~SharedProgress() { ::munmap(shares_.data(), (shares_.size() + 1) * sizeof(double)); }
  SharedProgress(const SharedProgress&) = delete;
  SharedProgress& operator=(const SharedProgress&) = delete;

  double& of(std::size_t run) { return shares_[run]; }

  double mean() const {
    double sum = 0;
    for (double& share : shares_) {
      sum += std::atomic_ref{share}.load(std::memory_order_relaxed);
    }
    return sum / static_cast<double>(shares_.size());
  }

 private:
  std::span<double> shares_;
};

struct Running {
  std::size_t run = 0;
  pid_t pid = 0;
  int output = -1;
};

Running start(std::size_t index, double& progress,
              const std::function<void(std::size_t, const Child&)>& run) {
  std::array<int, 2> ends{};
  check(::pipe(ends.data()) == 0, "cannot make a pipe");
  const pid_t pid = ::fork();
  check(pid >= 0, "cannot start a run");
  if (pid == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
      run(index, Child{ends[1], progress});
    } catch (const std::exception& error) {
      fmt::print(stderr, "gridq: {}\n", error.what());
    }
    ::_exit(1);
  }
  ::close(ends[1]);
  return {index, pid, ends[0]};
}

/// Returns whether the child has ended.
bool collect(const Running& child, std::string& result) {
  std::array<char, 65536> block{};
  const ssize_t size = ::read(child.output, block.data(), block.size());
  if (size != 0) {
    result.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return false;
  }
  ::close(child.output);
  int status = 0;
  check(::waitpid(child.pid, &status, 0) == child.pid, "cannot wait for a run");
  if (status != 0) {
    throw RunFailed(WIFSIGNALED(status)
                        ? fmt::format("a run was ended by signal {}", WTERMSIG(status))
                        : "a run failed");
  }
  return true;
}

}  // namespace

void Child::report_progress(double share) const {
  std::atomic_ref{progress_}.store(share, std::memory_order_relaxed);
}

void Child::finish(std::string_view result) const {
  report_progress(1);
  while (!result.empty()) {
    const ssize_t written = ::write(output_, result.data(), result.size());
    if (written < 0) {
      ::_exit(1);
    }
    result.remove_prefix(static_cast<std::size_t>(written));
  }
  ::_exit(0);
}

std::vector<std::string> run_in_children(std::size_t count, unsigned parallel,
                                         const std::function<void(std::size_t, const Child&)>& run,
                                         const std::function<void(double)>& on_progress) {
  constexpr int progress_every_ms = 100;
  std::vector<std::string> results(count);
  SharedProgress progress{count};
  std::vector<Running> running;
  for (std::size_t next = 0; next < count || !running.empty();) {
    for (; next < count && running.size() < parallel; ++next) {
      running.push_back(start(next, progress.of(next), run));
    }
    std::vector<pollfd> outputs;
    outputs.reserve(running.size());
    for (const Running& child : running) {
      outputs.push_back({child.output, POLLIN, 0});
    }
    ::poll(outputs.data(), outputs.size(), progress_every_ms);
    for (std::size_t i = outputs.size(); i-- > 0;) {
      if (outputs[i].revents != 0 && collect(running[i], results[running[i].run])) {
        running.erase(running.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    on_progress(progress.mean());
  }
  return results;
}

}  // namespace gridq::sim
