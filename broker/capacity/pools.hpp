// A broker's pools: follows their workers from the order to the stop.
// docs/capacity.md explains the rules.
#pragma once

#include <deque>
#include <map>

#include "agents/alarm.hpp"
#include "broker/capacity/pool.hpp"
#include "broker/ports.hpp"

namespace gridq {

/// The port through which workers come and go.
class WorkerSupply {
 public:
  virtual ~WorkerSupply() = default;
  /// In the journal, in place of the pool's last record.
  virtual void store(const PoolRecord& pool) = 0;
  /// The worker is durable. It joins, or `Pools::on_gone` follows, or neither.
  virtual void start(const PoolSettings& pool, const WorkerRecord& worker) = 0;
  /// For one from before the broker restarted.
  virtual void follow(const PoolSettings& /*pool*/, const WorkerRecord& /*worker*/) {}
  /// Shuts it out and ends it, even if it never started. `Pools::on_stopped` follows.
  virtual void stop(const PoolSettings& pool, const WorkerRecord& worker) = 0;
};

class Pools {
 public:
  struct Events {
    /// The worker is about to be stopped, under whatever tasks it has.
    std::function<void(ResourceState&)> on_leaving;
    std::function<void(ResourceState&)> on_forgotten;
    std::function<void()> on_change;
  };

  /// `supply` may be null if there are no pools.
  Pools(const AgentSettings& settings, Clock& clock, Roster& roster, Journal& journal,
        WorkerSupply* supply, Events events);

  /// Of a broker that last stored it so long ago.
  void resume(const PoolRecord& record, Duration away);

  /// Starts up to so many, as far as each could run for that long.
  void order(std::size_t pool, std::uint32_t workers, Duration stay);
  /// A plan counts on this worker, which has not joined yet.
  void keep(std::size_t pool, std::uint32_t number);
  void on_resources_changed();
  /// Its start has failed, or it has ended. `problem` is empty if nothing went wrong.
  void on_gone(std::uint64_t token, const std::string& problem);
  /// With a problem it may still be there, and is stopped again later.
  void on_stopped(std::uint64_t token, const std::string& problem);

  /// These two take a pool's name or a worker's, and return whether it is one.
  bool set_drained(const std::string& name, bool drained);
  /// A worker whose stop has failed is taken to be gone.
  bool revoke(const std::string& name);
  /// No more work will come, so no worker is kept just in case.
  void wind_down();
  /// The broker is about to stop for good.
  void stop_all();

  const std::deque<Pool>& all() const { return pools_; }
  bool has_workers() const;

 private:
  Pool& add(const PoolSettings& settings);
  Worker& enter(Pool& pool, std::uint32_t number, std::uint64_t token);
  std::pair<Pool*, Worker*> find(std::uint64_t token);
  void review();
  Time review(Pool& pool);
  Time review_starting(Pool& pool, Worker& worker);
  Time review_running(Pool& pool, Worker& worker, Time money_ends);
  void on_joined(Pool& pool, Worker& worker);
  void note_failure(Pool& pool, const Worker& worker, const std::string& problem);
  void stop(Pool& pool, Worker& worker);
  void try_to_stop(Pool& pool, Worker& worker);
  void on_changed(const Pool& pool);
  void store_changed();

  Clock& clock_;
  Roster& roster_;
  Journal& journal_;
  WorkerSupply* supply_;
  Events events_;
  std::deque<Pool> pools_;
  std::uint64_t last_token_;
  bool is_winding_down_ = false;
  /// Each pool that is to be stored by the end of this event, or by the given time.
  std::map<std::string, Time> store_by_;
  Alarm review_{clock_, [this] { review(); }};
};

}  // namespace gridq
