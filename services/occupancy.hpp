// The rules of capacity and affinity. Every start of a replica is checked against them.
#pragma once

#include "services/ports.hpp"

namespace gridq::services {

/// The runs on one host, by what is reserved for them.
class Occupancy {
 public:
  /// `needs` are the run's own, which may be those of an earlier revision.
  void add(const ServiceSpec& spec, const Needs& needs);
  void remove(const ServiceSpec& spec, const Needs& needs);

  bool empty() const { return tenants_.empty(); }
  const Needs& reserved() const { return reserved_; }
  /// How many more replicas of the service the host may take.
  std::uint32_t room_for(const ServiceSpec& spec, const ReplicaHost& host) const;

 private:
  std::uint32_t count_of(std::string_view service) const;
  std::uint32_t room_by_limits(const ServiceSpec& spec) const;

  Needs reserved_;
  std::vector<const ServiceSpec*> tenants_;
};

}  // namespace gridq::services
