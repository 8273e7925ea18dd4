// The values of client.capnp, which explains each field.
#pragma once

#include <algorithm>
#include <array>

#include "messages/history.hpp"
#include "messages/job.hpp"
#include "messages/pool.hpp"
#include "messages/service.hpp"
#include "messages/watching.hpp"

namespace gridq {

struct Problem {
  std::string message;
  bool bad_input = false;
};

struct Done {
  std::uint64_t count = 0;
  std::uint8_t stream_version = plain_files;
  std::vector<std::string> warnings;
  std::uint8_t command_version = plain_commands;
};

struct Target {
  JobId job{};
  TaskRange tasks = all_tasks;
};

struct HeldOutputs {
  std::string token;
  std::string remote_home;
};

struct SweepAxis {
  std::vector<std::string> names;
  std::string values;
};

struct Order {
  std::string token;
  JobTerms terms;
  std::string class_name;
  std::vector<Bytes> data_sizes;
  Command command;
  std::vector<TaskRange> numbering;
  std::string lines;
  std::string home;
  std::string remote_home;
  std::vector<HeldOutputs> earlier;
  std::vector<SweepAxis> sweep;
  std::vector<std::string> sweep_variables;
};

struct Replacement {
  JobId job{};
  JobId retry{};
};

struct Retry {
  std::string token;
  Target target;
  std::vector<Replacement> replacements;
  std::vector<TaskRange> only;
  bool follows = false;
};

struct Accepted {
  JobId job{};
  std::vector<std::string> warnings;
  EndForecast forecast;
};

struct Upload {
  std::string token;
  Bytes offset;
  std::string bytes;
};

struct Find {
  JobId first{1};
  JobId last{std::numeric_limits<std::int64_t>::max()};
  bool newest_only = false;
  bool all_users = false;
  bool forecasts = false;
};

struct Counts {
  std::uint64_t waiting = 0;
  std::uint64_t running = 0;
  std::uint64_t completed = 0;
  std::uint64_t failed = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t expired = 0;
  std::uint64_t late = 0;
  std::uint64_t paused = 0;

  std::uint64_t unsuccessful() const { return failed + cancelled + expired; }
  std::uint64_t ended() const { return completed + unsuccessful(); }
  std::uint64_t total() const { return waiting + running + ended(); }

  void add(TaskState state, std::uint64_t tasks, bool was_late = false) {
    constexpr std::array by_state{&Counts::waiting, &Counts::running,   &Counts::completed,
                                  &Counts::failed,  &Counts::cancelled, &Counts::expired};
    this->*by_state.at(static_cast<std::size_t>(state)) += tasks;
    late += was_late && state == TaskState::completed ? tasks : 0;
  }

  Counts operator+(const Counts& other) const {
    return {waiting + other.waiting, running + other.running,     completed + other.completed,
            failed + other.failed,   cancelled + other.cancelled, expired + other.expired,
            late + other.late,       paused + other.paused};
  }
};

struct JobInfo {
  JobId id{};
  std::string user;
  JobTerms terms;
  std::string class_name;
  bool is_array = false;
  double submitted = 0;
  Counts counts;
  bool holds_outputs = false;
  double ended = 0;
  EndForecast forecast;
  double cost = 0;
};

struct Found {
  std::vector<JobInfo> jobs;
  bool more = false;
  std::uint64_t matches = 0;
};

struct Page {
  Target target;
  bool unsuccessful_only = false;
  JobMarks states = 0;
  std::string resource;
  std::uint32_t limit = 0;

  /// What is asked of a whole job, such as a risk to its deadline, goes for all its open tasks.
  bool wants(const TaskRecord& record) const {
    constexpr unsigned of_jobs =
        bit_of(JobMark::at_risk) | bit_of(JobMark::stuck) | bit_of(JobMark::held);
    const bool is_late = record.late && record.state <= TaskState::completed;
    const unsigned marks = bit_of(record.state) | (record.paused ? bit_of(JobMark::paused) : 0U) |
                           (is_late ? bit_of(JobMark::late) : 0U) |
                           (is_final(record.state) ? 0U : of_jobs);
    const auto ran_there = [&](const auto& attempt) { return attempt.resource == resource; };
    return (!unsuccessful_only || record.state > TaskState::completed) &&
           (states == 0 || (states & marks) != 0) &&
           (resource.empty() || ran_there(record) ||
            std::ranges::any_of(record.earlier, ran_there));
  }
};

struct Records {
  std::vector<TaskRecord> records;
  bool more = false;
};

struct Watch {
  Target target;
  std::uint64_t ended = 0;
  Duration patience;
};

struct Await {
  std::vector<JobId> jobs;
  Duration patience;
};

struct Preview {
  Order order;
};

struct EventPage {
  std::vector<Event> events;
  std::vector<JobInfo> jobs;
  std::uint64_t last = 0;
  bool missed = false;
};

struct Cancel {
  Target target;
};

struct Pick {
  JobId first{1};
  JobId last{std::numeric_limits<std::int64_t>::max()};
  bool newest_only = false;
  TaskRange tasks = all_tasks;
};

struct ChangeJobs {
  enum class Action : std::uint8_t { cancel, hold, release, edit, signal, requeue };
  enum class Field : std::uint8_t {
    deadline,
    expire,
    not_before,
    priority,
    time_limit,
    max_running,
    cpus,
    memory,
    gpus,
    tags,
    front,
    budget,
  };

  std::vector<Pick> picks;
  bool all_users = false;
  Action action{};
  std::vector<Field> fields;
  JobTerms terms;
  std::string signal;
};

struct PauseStarts {
  bool paused = true;
};

struct Read {
  TaskId task;
  std::uint32_t attempt = 0;
  Bytes out_offset;
  Bytes err_offset;
  bool follow = false;
  std::uint32_t only = 0;
  std::uint32_t tail = 0;
};

struct Fetch {
  JobId job{};
  Bytes offset;
  std::uint8_t stream_version = plain_files;
};

struct Output {
  std::uint32_t attempt = 0;
  std::string out;
  std::string err;
  bool more = false;
};

struct Explain {
  TaskId task;
};

struct Explanation {
  TaskRecord record;
  std::string reason;
};

struct GetLearned {};

struct LearnedState {
  std::string text;
};

struct GetStatus {};

struct AgentStatus {
  std::string name;
  Role role{};
  std::string state;
  std::string remark;
  Capacity capacity;
  Counts counts;
  std::vector<std::string> neighbours;
  std::vector<double> shares;
  Needs used{0};
  /// Of a worker.
  std::string pool;
};

struct ClassStatus {
  std::string name;
  Duration deadline = forever;
  double weight = 1;
  double reserve = 0;
  Counts counts;
  Duration cpu;
};

struct UserStatus {
  std::string name;
  double share = 1;
  std::uint64_t cpus = 0;
  double gpus = 0;
  double max_cpus = 0;
  double max_gpus = 0;
  Duration recent_use;
};

struct Status {
  std::string placement;
  std::string sharing;
  std::vector<AgentStatus> agents;
  std::vector<ClassStatus> classes;
  std::vector<ServiceStatus> services;
  std::string rescheduler;
  std::string trouble;
  std::uint64_t dropped = 0;
  std::string output_trouble;
  bool starts_paused = false;
  std::vector<UserStatus> users;
  std::vector<PoolStatus> pools;
};

struct Admit {
  std::string name;
  Role role{};
  std::string key;
};

struct Admitted {
  std::string address;
  std::string config;
};

struct Revoke {
  std::string name;
};

struct Drain {
  std::string name;
  bool drained = true;
};

using Question =
    std::variant<std::monostate, Order, Retry, Upload, Find, Page, Watch, Cancel, Read, Fetch,
                 Explain, GetStatus, Admit, Revoke, Drain, ApplyServices, AdjustService, Rebalance,
                 TrainRescheduler, Await, QueryHistory, Import, SetClassifiers, GetLearned,
                 ChangeJobs, PauseStarts, Search, Describe, Preview, ReadEvents, GetOverview>;
using Answer =
    std::variant<std::monostate, Problem, Done, Accepted, Found, Records, Counts, Output,
                 Explanation, Status, Admitted, ServicesApplied, Rebalanced, ReschedulerTrained,
                 HistoryPage, LearnedState, Description, EventPage, Overview>;

struct Request {
  std::uint64_t number = 0;
  Question question;
  Ticket caller{};
};

struct Reply {
  std::uint64_t number = 0;
  Answer answer;
};

}  // namespace gridq
