// A batch as its user describes it, with the names and commands that the planner has no use for.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "planner/batch/methods.hpp"
#include "planner/batch/net.hpp"

namespace gridq::batch {

inline constexpr std::size_t most_batch_tasks = 10'000;
inline constexpr std::size_t most_slots = 1'000;
inline constexpr Duration shortest_time{1e-6};
inline constexpr Duration longest_time{1e9};

struct Entry {
  Origin origin;
  std::string name;
  std::string chain;
  /// Unique in the batch.
  std::string id;
  std::optional<TaskIndex> after;

  std::string command;
  std::string image;
  /// Its job's name in the history, if that is not its own.
  std::string kind;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::optional<Bytes> input_size;

  /// At speed 1.
  std::optional<Duration> time;
  std::map<std::string, Duration> time_on;
  /// Either of these, unless it is empty, limits where it may run.
  std::vector<std::string> nodes;
  std::vector<Way> ways;

  const std::string& job_name() const { return kind.empty() ? name : kind; }
};

struct Node {
  std::string name;
  double speed = 1;
  /// 0 if it is not stated.
  std::size_t slots = 0;
};

struct Slot {
  std::string node;
  double speed = 1;
  /// The place of the net that has it as a token.
  std::optional<PlaceIndex> resource;
};

struct Agenda {
  std::vector<Entry> entries;
  std::vector<Slot> slots;
  /// Its tasks are the entries.
  Batch batch;

  /// Each once, in the order of the slots.
  std::vector<std::string> nodes() const;
  /// The node's name, with a number if it has several slots.
  std::vector<std::string> slot_names() const;
};

struct Plan {
  Method method = Method::replan;
  /// By start.
  Schedule schedule;
  Duration bound;

  Duration makespan() const { return batch::makespan(schedule); }
  double gap() const { return 1 - bound / makespan(); }
  /// The bookings in the order of their tasks.
  Schedule by_task() const;
};

/// An id is CHAIN/NAME or NAME, with #1, #2… where several would be the same.
void assign_ids(std::vector<Entry>& entries);

/// Seconds, or a time with its unit. `unit` is for a bare number.
Duration parse_time(std::string_view text, std::string_view unit = "s");

}  // namespace gridq::batch
