// Which of a resource's jobs run, and with how much of its cores.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "agents/alarm.hpp"
#include "agents/average.hpp"
#include "agents/sharing/sharing.hpp"
#include "resource/executor.hpp"

namespace gridq {

class RunQueue {
 public:
  struct Terms {
    ClassId job_class{};
    Needs needs;
    Time deadline = never;
    /// How long before the deadline it must leave the CPU.
    Duration return_time;
    /// As its broker predicts it, or 0.
    Duration service;
  };

  RunQueue(const AgentSettings& settings, const Capacity& capacity,
           std::unique_ptr<Sharing> sharing, Clock& clock, Executor& executor,
           std::function<void(Ticket)> on_start);

  void add(Ticket ticket, const Terms& terms);
  /// One that runs already, whether or not there is room for it.
  void add_running(Ticket ticket, Terms terms);
  /// A running job keeps its cores until its exit.
  void remove_waiting(Ticket ticket);
  /// No replica starts while another is on its way out, since it may need that one's place.
  void on_stopping(Ticket ticket);
  /// Returns the service that the job has had: the `measured` one, if its executor knows better.
  Duration on_exit(Ticket ticket, bool succeeded, std::optional<Duration> measured);
  void on_reward(Ticket ticket, bool met);

  /// Whether the replicas leave enough memory and GPUs for it ever to start.
  bool fits_beside_replicas(const Needs& needs) const;
  /// The mean time of a job of the class with a core for each thread; 0 while unknown.
  Duration service(std::size_t job_class) const { return Duration{service_[job_class].mean()}; }
  double share(std::size_t job_class) const { return shares_[job_class]; }
  Sharing& sharing() const { return *sharing_; }

 private:
  using Rank = std::pair<Time, std::uint64_t>;

  struct Job {
    Ticket ticket{};
    Terms terms;
    Rank rank;
    std::size_t lane = 0;
    std::vector<std::uint32_t> gpus;
    /// While it runs, its lane's progress less this is the service that it has had.
    Duration baseline;
  };

  using Line = std::map<Rank, Job*>;

  struct Lane {
    Line waiting;
    Line running;
    /// The time that a thread running here from the start would have had a core. Counting time and
    /// not CPU seconds lets the slowdown from outside load show in the service.
    Duration progress;
  };

  /// Each class has its own slots in the spare lane, so a long job there holds up no other class.
  struct Demoted {
    Line waiting;
    std::uint32_t threads = 0;
  };

  /// They start before any job, and run in a lane after the spare one.
  struct Replicas {
    Line waiting;
    Line running;
    std::set<Ticket> stopping;
  };

  Job& line_up(Ticket ticket, const Terms& terms);
  Line& line_of(const Job& job);
  Job* first_with_a_slot(const std::optional<Rank>& blocked) const;
  std::size_t spare_lane() const { return lanes_.size() - 1; }
  std::size_t replica_lane() const { return lanes_.size(); }
  void advance();
  void apportion();
  bool start_replicas();
  void give_back(const Job& job);
  void rebalance();
  void demote_hopeless(std::size_t lane);
  Duration expected_service(const Job& job) const;
  bool is_hopeless(const Job& job, Duration attained) const;
  void start_what_fits();
  bool has_slot(const Job& job) const;
  bool has_memory_and_gpus(const Job& job) const;
  void occupy(Job& job);
  void start(Job& job);
  void enter(Job& job, std::size_t lane, Duration attained);
  Duration leave(Job& job);
  const Load& survey();

  Allocation allocation_;
  std::uint32_t cores_;
  std::unique_ptr<Sharing> sharing_;
  Clock& clock_;
  Executor& executor_;
  std::function<void(Ticket)> on_start_;

  std::unordered_map<Ticket, Job> jobs_;
  std::uint64_t arrivals_ = 0;
  std::vector<Lane> lanes_;
  std::vector<Demoted> demoted_;
  Replicas replicas_;
  std::vector<Allotment> allotments_;
  Bytes memory_;
  std::uint32_t gpus_;
  Bytes free_memory_;
  std::vector<std::uint32_t> free_gpus_;
  std::vector<Average> service_;
  Time advanced_;
  Load load_;
  Shares shares_;
  Alarm review_{clock_, [this] { rebalance(); }};
};

}  // namespace gridq
