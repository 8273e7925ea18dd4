// Turns a submitted order into the command of one of its tasks.
#pragma once

#include <optional>

#include "live/files/sweep.hpp"
#include "messages/client.hpp"

namespace gridq::live {

/// Fills in `{}`, `{.}`, `{/}`, `{//}`, `{/.}` and `{#}` as GNU parallel does. `{{` is a brace.
/// It also fills in `{NAME}` for each of the `values`, unless a `$` comes before it.
std::string expand(std::string_view pattern, std::string_view line, std::uint64_t position,
                   const SweepValues& values = {});

class TaskCommands {
 public:
  explicit TaskCommands(Order order);
  TaskCommands(const TaskCommands&) = delete;
  TaskCommands& operator=(const TaskCommands&) = delete;

  const Order& order() const { return order_; }
  std::string line_of(std::uint32_t task) const;
  SweepValues values_of(std::uint32_t task) const { return sweep_.values_of(task); }
  /// With GRIDQ_JOB, GRIDQ_TASK, GRIDQ_LINE and its values in its environment.
  Command of(TaskId task) const;
  /// Some of the order's words, such as its inputs, as that task has them.
  std::vector<std::string> expanded(std::vector<std::string> patterns, std::uint32_t task) const;
  /// Nothing if the order has no size for each task.
  std::optional<Bytes> data_size(std::uint32_t task) const;

 private:
  /// Counts from 0; nothing for a job that is no array.
  std::optional<std::uint64_t> position_of(std::uint32_t task) const;

  Order order_;
  std::vector<std::string_view> lines_;
  Sweep sweep_{order_.sweep};
  /// For each range of the numbering, how many tasks come before it.
  std::vector<std::uint64_t> tasks_before_;
};

}  // namespace gridq::live
