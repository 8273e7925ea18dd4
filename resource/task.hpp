// An attempt as a resource's run queue knows it.
#pragma once

#include "messages/agent.hpp"

namespace gridq {

struct TaskTerms {
  std::pair<AgentId, JobId> job;
  /// In this resource's list.
  ClassId job_class{};
  Needs needs;
  Time deadline = never;
  /// How long before the deadline it must leave the CPU.
  Duration return_time;
  /// As its broker expects it, or 0.
  Duration service;
  Claim claim;
  Time claimed;
  Bytes usual_memory;
  bool no_pause = false;
  bool restartable = false;
  Bid bid;
};

/// How far a task had come under an earlier agent.
struct TaskProgress {
  Duration ran;
  /// If it is empty, any will do.
  std::vector<std::uint32_t> gpus;
  /// The broker has so much of its output for good.
  Bytes delivered;
};

struct QueuedTask {
  enum class State : std::uint8_t { waiting, running, paused };

  Ticket ticket{};
  TaskTerms terms;
  std::uint64_t arrival = 0;
  State state = State::waiting;
  /// It waits for another job, and its cores are free meanwhile.
  bool lends = false;
  /// It is being ended, and must run to do so.
  bool stopping = false;
  /// It has given way to the tasks of its class that can still meet their deadlines.
  bool demoted = false;
  std::size_t lane = 0;

  /// What it holds from its start on.
  Bytes memory;
  std::vector<std::uint32_t> gpus;

  /// Both count until its state last changed.
  Duration ran;
  Duration stood_still;
  Time changed;
  /// Since when it has wanted cores, at its broker or here.
  Time ready;
  /// The time that it would have taken so far with a core for each thread.
  Duration service;

  std::uint32_t threads() const { return lends ? 0 : terms.needs.cpus; }
  Duration ran_until(Time now) const {
    return state == State::running ? ran + (now - changed) : ran;
  }
};

}  // namespace gridq
