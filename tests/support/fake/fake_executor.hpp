// Runs scripted jobs. Each copies its input to its output, and takes the time that its script
// says whatever its share of the cores, but not while it is paused.
#pragma once

#include <deque>
#include <map>

#include "resource/resource.hpp"
#include "tests/support/timeline.hpp"

namespace gridq::testing {

inline Ending exit_code(std::int32_t code) { return {Ending::Kind::exited, code}; }

struct Script {
  Duration takes = 1_s;
  std::string input;
  /// How the job's runs end, in turn. The last one repeats.
  std::vector<Ending> endings{exit_code(0)};
  /// The cores that it wants, if it is a replica.
  double demand = 0;
  /// The memory that it uses, whatever it declares.
  Bytes uses;
  /// Tells it from another job that had the same id before a restore.
  std::string command;
};

/// One start of a task on a resource.
struct Execution {
  std::string resource;
  TaskId task;
  Needs needs;
  std::vector<std::uint32_t> gpus;
  Time started;
  Time ended = never;
  /// By its agent, or by a crash.
  bool stopped = false;
  bool suspended = false;
  std::size_t lane = 0;
  /// Unlike the lane, it keeps its meaning when a reload reorders the classes.
  ClassKey class_key{};
  /// From when to when.
  std::vector<std::pair<Time, Time>> pauses;
  /// As its Dispatch had it.
  std::string command;

  bool runs_at(Time time) const;
};

/// What the executors of one grid share.
struct Stage {
  std::map<JobId, Script> scripts;
  std::deque<Execution> executions;

  std::vector<Execution> executions_of(JobId job) const;
};

class FakeExecutor final : public Executor {
 public:
  FakeExecutor(std::string name, Clock& clock, Stage& stage)
      : name_(std::move(name)), clock_(clock), stage_(stage) {}

  /// Whatever ran for an earlier agent is gone.
  void attach(Resource* resource);
  /// In place of that: the tasks that have started go on under the new agent.
  void hand_over_to(Resource& resource);
  std::size_t held() const { return jobs_.size(); }
  /// The cores that the running jobs of a class have together.
  double cores_of(ClassId job_class) const { return lanes_.at(index_of(job_class)).cores; }

  void prepare(Ticket ticket, const Dispatch& dispatch) override;
  void start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) override;
  void stop(Ticket ticket) override;
  void move(Ticket /*ticket*/, std::size_t /*lane*/) override {}
  void apportion(std::span<const Allotment> lanes) override {
    lanes_.assign(lanes.begin(), lanes.end());
  }
  std::optional<Reading> measure(Ticket ticket) override;
  void set_suspended(Ticket ticket, bool suspended) override;
  Bytes resident(Ticket ticket) const override;

  Payload read(Ticket ticket, Bytes offset, Bytes size) override;
  void append(Ticket ticket, const Payload& payload) override;
  void discard(Ticket ticket) override;

 private:
  struct Job {
    Dispatch dispatch;
    std::string bytes;
    /// While it runs.
    Execution* execution = nullptr;
    Ending ending;
    Time due;
    /// Once it has ended.
    std::optional<Usage> usage;
    bool was_stopped = false;
  };

  void end_after(Duration span, Ticket ticket);

  std::string name_;
  Clock& clock_;
  Stage& stage_;
  Resource* resource_ = nullptr;
  std::map<Ticket, Job> jobs_;
  std::vector<Allotment> lanes_;
};

}  // namespace gridq::testing
