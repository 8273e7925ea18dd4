// The values of watching.capnp, which explains each field.
#pragma once

#include "messages/job.hpp"

namespace gridq {

struct EndForecast {
  enum class Basis : std::uint8_t { none, learned, rough, no_history, stuck, held };

  /// How often the end lies between `earliest` and `latest`.
  static constexpr double confidence = 0.8;

  Basis basis{};
  Duration start;
  Duration end;
  Duration earliest;
  Duration latest;
  Duration time_left = forever;
  bool at_risk = false;
  std::uint64_t more_slots = 0;
  Duration task_time;
  double cost = 0;

  bool has_times() const { return basis == Basis::learned || basis == Basis::rough; }
  bool is_overdue() const { return time_left < Duration{}; }
};

/// What a search can ask of a job. The first six say that it has a task in that TaskState.
enum class JobMark : std::uint8_t {
  waiting,
  running,
  completed,
  failed,
  cancelled,
  expired,
  paused,
  late,
  at_risk,
  stuck,
  held,
};

using JobMarks = std::uint16_t;

constexpr JobMarks bit_of(JobMark mark) {
  return static_cast<JobMarks>(1U << static_cast<unsigned>(mark));
}
constexpr JobMarks bit_of(TaskState state) { return bit_of(static_cast<JobMark>(state)); }

struct Search {
  JobId first{1};
  JobId last{std::numeric_limits<std::int64_t>::max()};
  JobMarks states = 0;
  std::string user;
  std::string name;
  std::string text;
  std::string resource;
  double since = 0;
  double until = 0;
  std::uint64_t skip = 0;
  std::uint32_t limit = 0;
};

struct Describe {
  TaskId task;
};

struct Description {
  TaskRecord record;
  std::vector<std::string> arguments;
  std::string line;
  std::string folder;
  bool is_staged = false;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string image;
  std::vector<std::string> environment;
};

struct Event {
  enum class Kind : std::uint8_t {
    submitted,
    task_started,
    task_requeued,
    task_ended,
    ended,
    at_risk,
    resource_up,
    resource_down,
  };

  std::uint64_t number = 0;
  double time = 0;
  Kind kind{};
  JobId job{};
  TaskRange tasks;
  TaskState state{};
  bool late = false;
  std::uint32_t attempt = 0;
  double started = 0;
  std::string resource;
  Ending ending;
};

struct EventBatch {
  std::vector<Event> events;
};

struct ReadEvents {
  std::uint64_t after = 0;
  bool from_now = false;
  bool follow = false;
};

struct UserLoad {
  std::string user;
  Needs used{0};
  std::uint64_t running = 0;
  std::uint64_t waiting = 0;
};

struct Stint {
  enum class Kind : std::uint8_t { completed, failed, stopped, running, paused, expected };

  TaskId task;
  std::string name;
  std::string resource;
  Kind kind{};
  double from = 0;
  double to = 0;
  std::uint32_t cpus = 1;
};

struct GetOverview {};

struct Overview {
  double now = 0;
  std::vector<UserLoad> users;
  std::vector<Stint> stints;
  std::uint64_t judged = 0;
  std::uint64_t held = 0;
  double median_error = 0;
};

}  // namespace gridq
