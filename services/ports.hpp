// What services need of their runtime. What is asked of both ports becomes durable in the order
// asked, and takes effect on a resource only then.
#pragma once

#include <span>

#include "broker/placement/placement.hpp"
#include "messages/service.hpp"

namespace gridq::services {

/// A resource, as services see it: with all its capacity.
struct ReplicaHost : ResourceView {
  /// It answers, and takes new work.
  bool usable = false;
  bool drained = false;
};

/// Runs replicas. What becomes of them is told to a ReplicaWatcher.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Every resource that is known, in the order of their indices.
  virtual std::vector<ReplicaHost> hosts() const = 0;
  virtual JobId start(const ServiceSpec& spec, const ReplicaOf& replica,
                      const ReplicaHost& host) = 0;
  virtual void stop(JobId run) = 0;
  /// Makes these runs stand still and the host's others go on, and asks for its readings.
  virtual void poll(std::size_t host, std::span<const JobId> suspended) = 0;
};

class Registry {
 public:
  virtual ~Registry() = default;

  virtual void save(const ServiceSpec& spec) = 0;
  virtual void erase(const std::string& service) = 0;
  virtual void save(const Rescheduling& settings) = 0;
};

}  // namespace gridq::services
