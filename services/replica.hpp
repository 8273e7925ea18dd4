// What the manager knows of each service and its replicas.
#pragma once

#include <deque>
#include <optional>

#include "messages/service.hpp"

namespace gridq::services {

/// Stays with a replica through its restarts and moves, and is never reused.
enum class ReplicaId : std::uint64_t {};

/// One start of a replica on a host.
struct Run {
  JobId job{};
  std::size_t host = 0;
  Needs needs;
  std::uint32_t revision = 0;
  Time placed;
  Time started = never;
  /// Its host has reported it alive after its warm-up.
  bool ready = false;
};

struct Replica {
  ReplicaId id{};
  const ServiceSpec* spec = nullptr;
  std::uint32_t number = 0;

  std::optional<Run> run;
  /// It takes the place of `run` once it is ready.
  std::optional<Run> successor;
  Time moved = Time{} - forever;

  /// Of the run that last ended by itself.
  struct LastFailure {
    JobId job{};
    std::size_t host = 0;
    Ending ending;
  };
  std::optional<LastFailure> last_failure;
  std::uint32_t restarts = 0;
  std::uint32_t failures_in_a_row = 0;
  Time backoff_until = Time{} - forever;

  bool is_stale() const { return run && run->revision != spec->revision; }
  bool is_settled() const { return run && run->ready && !successor; }
};

struct Service {
  ServiceSpec spec;
  std::deque<Replica> replicas;
  std::uint64_t moves = 0;
};

}  // namespace gridq::services
