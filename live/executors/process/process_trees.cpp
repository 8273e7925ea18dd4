#include "live/executors/process/process_trees.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "live/system/processes.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_sweeps{0.1};
/// A compressor behind a pipe is at work until it is done, while a daemon mostly sleeps.
constexpr Duration longest_linger{30};
constexpr Duration longest_idle_linger{3};

Leftovers leftovers_among(const std::vector<pid_t>& processes, bool were_at_work) {
  Leftovers leftovers{.were_at_work = were_at_work};
  for (const pid_t process : processes) {
    if (std::string program = program_name_of(process); !program.empty()) {
      leftovers.programs.insert(std::move(program));
      std::ranges::move(files_written_by(process), std::back_inserter(leftovers.files));
    }
  }
  return leftovers;
}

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
  trees_.at(leader).must_end = true;
  ending_.insert(leader);
  sweep_.ring_soon();
}

void ProcessTrees::kill(pid_t leader) {
  trees_.at(leader).kill_at = loop_.now();
  for (const pid_t process : members(leader)) {
    ::kill(process, SIGKILL);
  }
  end(leader);
}

std::vector<std::vector<pid_t>> ProcessTrees::members(std::span<const pid_t> leaders) const {
  const std::vector<Orphan> adopted = leaders.empty() ? std::vector<Orphan>{} : orphans();
  std::vector<std::vector<pid_t>> all;
  for (const pid_t leader : leaders) {
    const auto tree = trees_.find(leader);
    all.push_back(tree == trees_.end() ? std::vector<pid_t>{}
                                       : members(leader, tree->second, adopted));
  }
  return all;
}

void ProcessTrees::abandon_all() {
  trees_.clear();
  ending_.clear();
}

void ProcessTrees::reap() {
  int status = 0;
  rusage usage{};
  for (pid_t child = 0; (child = ::wait4(-1, &status, WNOHANG, &usage)) > 0;) {
    if (const auto tree = trees_.find(child); tree != trees_.end() && !tree->second.exit) {
      const auto [mean, highest] = memory_.stop(child);
      const Bytes peak =
          std::max(highest, Bytes{static_cast<std::uint64_t>(usage.ru_maxrss) * 1024});
      tree->second.exit = {status, as_duration(usage.ru_utime) + as_duration(usage.ru_stime), peak,
                           mean > Bytes{} ? mean : peak};
      tree->second.looked = loop_.now();
      ending_.insert(child);
    }
  }
  sweep();
}

std::vector<pid_t> ProcessTrees::members(pid_t leader, const Tree& tree,
                                         const std::vector<Orphan>& orphans) const {
  std::vector<pid_t> members = tree.exit ? std::vector<pid_t>{} : tree_of(leader);
  if (tree.marker.empty()) {
    return members;
  }
  // A process that has set its own limits is known by its session or its environment.
  const auto is_its_own = [&](pid_t unmarked) {
    return tree.warned.contains(unmarked) || ::getsid(unmarked) == leader ||
           has_variable(unmarked, tree.marker);
  };
  for (const Orphan& orphan : orphans) {
    if (orphan.leader != 0 ? orphan.leader == leader : is_its_own(orphan.process)) {
      std::ranges::copy(tree_of(orphan.process), std::back_inserter(members));
    }
  }
  return members;
}

std::vector<ProcessTrees::Orphan> ProcessTrees::orphans() const {
  std::vector<Orphan> orphans;
  for (const pid_t child : direct_children(::getpid())) {
    if (const auto tree = trees_.find(child); tree == trees_.end() || tree->second.exit) {
      const pid_t leader = mark_of(child).value_or(0);
      orphans.push_back({child, trees_.contains(leader) ? leader : 0});
    }
  }
  return orphans;
}

void ProcessTrees::sweep() {
  if (ending_.empty()) {
    return;
  }
  const std::vector<Orphan> adopted = orphans();
  // `on_gone` can start a job, which must not get the id of one that is still to be looked at.
  for (const pid_t leader : std::vector<pid_t>{ending_.begin(), ending_.end()}) {
    Tree& tree = trees_.at(leader);
    if (const std::vector<pid_t> left = members(leader, tree, adopted); !left.empty()) {
      if (!may_linger(tree, left)) {
        press(tree, left);
      }
      sweep_.ring_by(loop_.now() + between_sweeps);
    } else {
      ending_.erase(leader);
      const Tree gone = std::move(trees_.extract(leader).mapped());
      gone.on_gone(*gone.exit);
    }
  }
}

bool ProcessTrees::may_linger(Tree& tree, const std::vector<pid_t>& members) const {
  if (const Duration span = loop_.now() - tree.looked;
      !tree.must_end && span >= between_sweeps / 2) {
    tree.looked = loop_.now();
    if (!tree.paused) {
      tree.lingered += span;
      tree.idle += std::ranges::any_of(members, is_at_work) ? Duration{} : span;
      tree.must_end = tree.lingered >= longest_linger || tree.idle >= longest_idle_linger;
    }
  }
  return !tree.must_end;
}

void ProcessTrees::press(Tree& tree, const std::vector<pid_t>& members) {
  // Only the first sweep sends SIGTERM, so that what a job starts to clean up can finish.
  const bool first = tree.kill_at == never;
  if (first && tree.exit) {
    tree.exit->leftovers = leftovers_among(members, tree.idle < tree.lingered / 2);
  }
  tree.kill_at = std::min(tree.kill_at, loop_.now() + tree.grace);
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
