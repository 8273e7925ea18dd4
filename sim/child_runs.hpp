// Runs simulations in child processes: SimGrid allows one engine a process, and cannot be shut
// down.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gridq::sim {

/// A child ended without a result.
class RunFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A child's way back to its parent.
class Child {
 public:
  Child(int output, double& progress) : output_(output), progress_(progress) {}

  /// From 0 to 1.
  void report_progress(double share) const;
  [[noreturn]] void finish(std::string_view result) const;

 private:
  int output_;
  double& progress_;
};

/// Calls `run` with each number below `count`, `parallel` at a time. Each must end in
/// `Child::finish`. Returns their results in order, and tells `on_progress` the share done.
std::vector<std::string> run_in_children(std::size_t count, unsigned parallel,
                                         const std::function<void(std::size_t, const Child&)>& run,
                                         const std::function<void(double)>& on_progress);

}  // namespace gridq::sim
