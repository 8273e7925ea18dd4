// The manager: starts, stops, suspends and moves replicas, so that what runs is what is declared.
//
// It keeps nothing of its own in the journal. A move is two runs of one replica, of which the
// earlier is stopped once the later is ready, so a new manager can finish what it finds.
#pragma once

#include <map>
#include <unordered_map>

#include "agents/alarm.hpp"
#include "services/replica.hpp"
#include "services/scheduler.hpp"

namespace gridq::services {

class Manager {
 public:
  Manager(Clock& clock, Runner& runner) : clock_(clock), runner_(runner) {}

  /// Adds the service, or brings it in line with the spec.
  void declare(const ServiceSpec& spec);
  void remove(const std::string& service);
  /// A run from before a restart. They come after the services, and in the order of their ids.
  void adopt(JobId job, const JobTerms& terms, std::size_t host, Duration age, bool started);
  /// Returns false, and does nothing, if the replica is not settled or the host has no room.
  bool move(const Replica& replica, std::size_t host);
  /// Asks every host with replicas for its readings.
  void poll_all();
  void refresh_hosts();
  /// Looks at the hosts anew, and does what is due.
  void reconcile();

  void on_started(JobId job);
  void on_ended(JobId job, const Ending& ending);
  /// The run's host has just reported on it. Returns its replica if this run is the one in service.
  const Replica* on_alive(JobId job);

  const std::map<std::string, Service, std::less<>>& services() const { return services_; }
  const std::vector<ReplicaHost>& hosts() const { return hosts_; }
  const std::vector<Occupancy>& occupancies() const { return occupancies_; }

 private:
  /// Replicas that need a new run, and the host that each should stay off.
  struct Wanted {
    std::vector<Replica*> replicas;
    std::vector<Wish> wishes;

    void add(Replica& replica, std::optional<std::size_t> shunned);
  };

  void review(Replica& replica, std::vector<bool>& to_poll);
  void want_run(Replica& replica, Wanted& wanted);
  Replica* next_to_update(Service& service) const;
  void start_wanted(const Wanted& wanted);
  void update_in_place(Replica& replica);
  void poll(const std::vector<bool>& hosts);

  bool start(Replica& replica, std::size_t host, bool moved = false);
  void enter(Replica& replica, const Run& run);
  void forget(Replica& replica, JobId job);
  void stop(Replica& replica, JobId job);
  void stop_all(Replica& replica);
  static Run& run_of(Replica& replica, JobId job);

  Clock& clock_;
  Runner& runner_;
  std::map<std::string, Service, std::less<>> services_;
  std::unordered_map<JobId, Replica*> by_job_;
  /// Adopted runs that no replica wants.
  std::vector<JobId> strays_;
  std::vector<ReplicaHost> hosts_;
  std::vector<Occupancy> occupancies_;
  std::uint64_t replicas_made_ = 0;
  Alarm reconcile_{clock_, [this] { reconcile(); }};
};

}  // namespace gridq::services
