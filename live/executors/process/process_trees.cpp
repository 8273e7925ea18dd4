#include "live/executors/process/process_trees.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "live/system/processes.hpp"

namespace gridq::live {
namespace {

constexpr Duration grace{3};
constexpr Duration between_sweeps{0.1};

Duration as_duration(timeval time) {
  return Duration{static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6};
}

}  // namespace

ProcessTrees::ProcessTrees(Loop& loop)
    : loop_(loop), on_child_(loop.on_signal(SIGCHLD, [this] { reap(); })) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void ProcessTrees::follow(pid_t leader, std::string marker,
                          std::function<void(const Exit&)> on_gone) {
  trees_[leader] = {std::move(marker), std::move(on_gone)};
  memory_.start(leader);
}

void ProcessTrees::end(pid_t leader) {
  ending_.insert(leader);
  sweep_.ring_soon();
}

void ProcessTrees::abandon_all() {
  trees_.clear();
  ending_.clear();
}

void ProcessTrees::reap() {
  int status = 0;
  rusage usage{};
  for (pid_t child = 0; (child = ::wait4(-1, &status, WNOHANG, &usage)) > 0;) {
    if (const auto tree = trees_.find(child); tree != trees_.end()) {
      const auto [mean, highest] = memory_.stop(child);
      const Bytes peak =
          std::max(highest, Bytes{static_cast<std::uint64_t>(usage.ru_maxrss) * 1024});
      tree->second.exit = {status, as_duration(usage.ru_utime) + as_duration(usage.ru_stime), peak,
                           mean > Bytes{} ? mean : peak};
      ending_.insert(child);
    }
  }
  sweep();
}

std::vector<pid_t> ProcessTrees::members(pid_t leader, const Tree& tree,
                                         const std::vector<pid_t>& orphans) const {
  std::vector<pid_t> members = tree.exit ? std::vector<pid_t>{} : tree_of(leader);
  if (tree.marker.empty()) {
    return members;
  }
  for (const pid_t orphan : orphans) {
    // One that has shed its session and its environment too is known only as the last job's.
    if (trees_.size() == 1 || tree.warned.contains(orphan) || ::getsid(orphan) == leader ||
        has_variable(orphan, tree.marker)) {
      std::ranges::copy(tree_of(orphan), std::back_inserter(members));
    }
  }
  return members;
}

std::vector<pid_t> ProcessTrees::orphans() const {
  std::vector<pid_t> children = direct_children(::getpid());
  std::erase_if(children, [&](pid_t child) { return trees_.contains(child); });
  return children;
}

void ProcessTrees::sweep() {
  if (ending_.empty()) {
    return;
  }
  const std::vector<pid_t> adopted = orphans();
  for (const pid_t leader : std::exchange(ending_, {})) {
    Tree& tree = trees_.at(leader);
    if (const std::vector<pid_t> left = members(leader, tree, adopted); !left.empty()) {
      press(tree, left);
      ending_.insert(leader);
      sweep_.ring_by(loop_.now() + between_sweeps);
    } else {
      const Tree gone = std::move(trees_.extract(leader).mapped());
      gone.on_gone(*gone.exit);
    }
  }
}

void ProcessTrees::press(Tree& tree, const std::vector<pid_t>& members) {
  // Only the first sweep sends SIGTERM, so that what a job starts to clean up can finish.
  const bool first = tree.kill_at == never;
  tree.kill_at = std::min(tree.kill_at, loop_.now() + grace);
  for (const pid_t process : members) {
    tree.warned.insert(process);
    if (first) {
      ::kill(process, SIGTERM);
      ::kill(process, SIGCONT);
    } else if (loop_.now() >= tree.kill_at) {
      ::kill(process, SIGKILL);
    }
  }
}

}  // namespace gridq::live
