// The shortest schedule of a batch as a mixed-integer program. docs/batches.md has it in full.
#pragma once

#include <span>

#include "planner/batch/batch.hpp"
#include "planner/batch/program.hpp"

namespace gridq::batch {

class Formulation {
 public:
  /// With chains, the program grows with the slots times the square of the tasks.
  static std::size_t terms_for(const Batch& batch);

  /// `horizon` is the makespan of some schedule.
  Formulation(const Batch& batch, Duration horizon);

  const Program& program() const { return program_; }
  /// For a schedule that ends within the horizon.
  std::vector<double> values_of(const Schedule& schedule) const;
  /// Only its slots and its order come from the values, so rounding cannot make tasks overlap.
  Schedule schedule_of(std::span<const double> values) const;

 private:
  struct Precedence {
    TaskIndex first;
    TaskIndex second;
    std::size_t variable;
  };

  std::size_t add_variable(std::string name, bool binary);
  void assign_tasks();
  void limit_loads();
  void link_chains();
  void keep_apart(TaskIndex first, TaskIndex second);

  const Batch& batch_;
  Duration horizon_;
  Program program_;
  /// By task and slot: whether it runs there. 0, which is the makespan, where it cannot.
  std::vector<std::vector<std::size_t>> runs_on_;
  /// Empty without chains, when the order on a slot does not matter.
  std::vector<std::size_t> starts_;
  std::vector<Precedence> precedences_;
};

}  // namespace gridq::batch
