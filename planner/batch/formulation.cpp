#include "planner/batch/formulation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridq::batch {
namespace {

constexpr std::size_t makespan_variable = 0;

}  // namespace

std::size_t Formulation::terms_for(const Batch& batch) {
  std::size_t terms = 0;
  for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
    const auto fitting = static_cast<std::size_t>(
        std::ranges::count_if(batch.tasks, [&](const Task& task) { return task.fits(slot); }));
    terms += fitting * (batch.has_chains() ? 5 * fitting : 2);
  }
  return terms;
}

Formulation::Formulation(const Batch& batch, Duration horizon) : batch_(batch), horizon_(horizon) {
  add_variable("makespan", false);
  assign_tasks();
  limit_loads();
  if (!batch.has_chains()) {
    return;
  }
  link_chains();
  std::vector<TaskIndex> heads;
  for (TaskIndex second = 0; second < batch.tasks.size(); ++second) {
    const std::optional<TaskIndex> before = batch.tasks[second].after;
    heads.push_back(before ? heads[*before] : second);
    for (TaskIndex first = 0; first < second; ++first) {
      if (heads[first] != heads[second]) {
        keep_apart(first, second);
      }
    }
  }
}

std::size_t Formulation::add_variable(std::string name, bool binary) {
  program_.variables.push_back({std::move(name), binary});
  return program_.variables.size() - 1;
}

void Formulation::assign_tasks() {
  for (TaskIndex task = 0; task < batch_.tasks.size(); ++task) {
    Program::Constraint once{.name = fmt::format("once_{}", task + 1), .limit = 1, .exact = true};
    std::vector<std::size_t>& runs_on = runs_on_.emplace_back(batch_.slots);
    for (SlotIndex slot = 0; slot < batch_.slots; ++slot) {
      if (batch_.tasks[task].times[slot] <= horizon_) {
        runs_on[slot] = add_variable(fmt::format("on_{}_{}", task + 1, slot + 1), true);
        once.terms.push_back({1, runs_on[slot]});
      }
    }
    program_.constraints.push_back(std::move(once));
  }
}

void Formulation::limit_loads() {
  for (SlotIndex slot = 0; slot < batch_.slots; ++slot) {
    Program::Constraint load{fmt::format("load_{}", slot + 1)};
    for (TaskIndex task = 0; task < batch_.tasks.size(); ++task) {
      if (runs_on_[task][slot] != 0) {
        load.terms.push_back({batch_.tasks[task].times[slot].value(), runs_on_[task][slot]});
      }
    }
    load.terms.push_back({-1, makespan_variable});
    program_.constraints.push_back(std::move(load));
  }
}

/// Each task ends before the next of its chain starts, and the last before the makespan.
void Formulation::link_chains() {
  std::vector<std::size_t> ends_before(batch_.tasks.size(), makespan_variable);
  for (TaskIndex task = 0; task < batch_.tasks.size(); ++task) {
    starts_.push_back(add_variable(fmt::format("start_{}", task + 1), false));
    if (const std::optional<TaskIndex> before = batch_.tasks[task].after) {
      ends_before[*before] = starts_[task];
    }
  }
  for (TaskIndex task = 0; task < batch_.tasks.size(); ++task) {
    Program::Constraint end{fmt::format("end_{}", task + 1), {{1, starts_[task]}}};
    for (SlotIndex slot = 0; slot < batch_.slots; ++slot) {
      if (runs_on_[task][slot] != 0) {
        end.terms.push_back({batch_.tasks[task].times[slot].value(), runs_on_[task][slot]});
      }
    }
    end.terms.push_back({-1, ends_before[task]});
    program_.constraints.push_back(std::move(end));
  }
}

/// On a slot that has both, one ends before the other starts. Each row is slack by at least `big`
/// unless both are there and in its order.
void Formulation::keep_apart(TaskIndex first, TaskIndex second) {
  std::optional<std::size_t> before;
  for (SlotIndex slot = 0; slot < batch_.slots; ++slot) {
    if (runs_on_[first][slot] == 0 || runs_on_[second][slot] == 0) {
      continue;
    }
    if (!before) {
      before = add_variable(fmt::format("before_{}_{}", first + 1, second + 1), true);
      precedences_.push_back({first, second, *before});
    }
    for (const auto& [early, late] : {std::pair{first, second}, std::pair{second, first}}) {
      const double time = batch_.tasks[early].times[slot].value();
      const double big = horizon_.value() + time;
      const bool in_order = early == first;
      program_.constraints.push_back({fmt::format("apart_{}_{}_{}", early + 1, late + 1, slot + 1),
                                      {{1, starts_[early]},
                                       {-1, starts_[late]},
                                       {big, runs_on_[early][slot]},
                                       {big, runs_on_[late][slot]},
                                       {in_order ? big : -big, *before}},
                                      (in_order ? 3 : 2) * big - time});
    }
  }
}

std::vector<double> Formulation::values_of(const Schedule& schedule) const {
  std::vector<double> values(program_.variables.size());
  for (const Booking& booking : schedule) {
    values[runs_on_[booking.task][booking.slot]] = 1;
    if (!starts_.empty()) {
      values[starts_[booking.task]] = booking.start.value();
    }
  }
  for (const auto& [first, second, variable] : precedences_) {
    values[variable] = values[starts_[first]] < values[starts_[second]] ? 1 : 0;
  }
  values[makespan_variable] = makespan(schedule).value();
  return values;
}

Schedule Formulation::schedule_of(std::span<const double> values) const {
  Schedule schedule;
  for (TaskIndex task = 0; task < batch_.tasks.size(); ++task) {
    const std::vector<std::size_t>& runs_on = runs_on_[task];
    const auto chosen = std::ranges::max_element(
        runs_on, {}, [&](std::size_t variable) { return variable == 0 ? -1 : values[variable]; });
    Booking booking{task, static_cast<SlotIndex>(chosen - runs_on.begin())};
    if (starts_.empty()) {
      booking.start -= batch_.tasks[task].times[booking.slot];  // The longest first.
    } else {
      const std::optional<TaskIndex> before = batch_.tasks[task].after;
      booking.start =
          std::max(Duration{values[starts_[task]]}, before ? schedule[*before].start : Duration{});
    }
    schedule.push_back(booking);
  }
  sort_by_start(schedule);
  retime(batch_, Outlook::at_start(batch_), schedule);
  return schedule;
}

}  // namespace gridq::batch
