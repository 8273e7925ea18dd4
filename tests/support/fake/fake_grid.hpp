// The real agents on a runtime in memory, for tests that tell a story.
#pragma once

#include <memory>

#include "broker/policies.hpp"
#include "tests/support/fake/fake_executor.hpp"
#include "tests/support/fake/fake_network.hpp"
#include "tests/support/fake/fake_store.hpp"

namespace gridq::testing {

/// Bytes in which no two stretches are alike, so that a misplaced chunk shows.
std::string noise(std::size_t size, std::uint64_t seed = 1);

class FakeSupply;

/// It has one broker, named "broker". An agent starts as it is added, with the settings of then.
class FakeGrid {
 public:
  AgentSettings settings{.policy = {.placement = "round-robin", .sharing = "static"},
                         .packet = Bytes{10'000}};
  Policies policies;
  /// See Leases.
  bool probe_busy = true;
  FakeSupply* supply = nullptr;
  /// In place of resuming the open jobs, each time that the broker starts.
  std::function<void(Clock&, std::vector<ResumedJob>)> on_broker_start;

  void add_broker();
  void add_router(const std::string& name);
  void add_resource(const std::string& name, Capacity capacity = {});
  /// Links each agent to the next.
  void chain(const std::vector<std::string>& names, Bandwidth rate = Bandwidth{1e6},
             Duration latency = 1_ms);
  /// Adds the broker and these resources, each with a link of its own.
  void star(const std::vector<std::string>& resources, const Capacity& capacity = {});

  JobId submit(JobTerms terms = {}, Script script = {});
  void set_script(JobId job, Script script) { stage_.scripts[job] = std::move(script); }
  /// As a client does it: `accepted` follows if the job gets stored.
  void offer(const JobTerms& terms, Script script, std::function<void(JobId)> accepted);
  void run_for(Duration span) { timeline_.run_for(span); }
  Time now() const { return timeline_.now(); }
  void at(Time when, std::function<void()> action) { timeline_.at(when, std::move(action)); }
  /// No timer is set and nothing is on its way.
  bool quiet() const { return timeline_.quiet(); }

  void cut(const std::string& one, const std::string& other);
  void mend(const std::string& one, const std::string& other);
  void crash(const std::string& name);
  bool is_up(const std::string& name) { return host(name).agent != nullptr; }
  /// Does nothing to an agent that runs.
  void restart(const std::string& name);
  void start_worker(const std::string& name, Time leaves);
  /// The broker restarts with the classes and the people that `settings` has now.
  void reload_broker();
  /// It restarts under its running tasks.
  void reload_resource(const std::string& name);
  /// Puts a packet on a link, as if `from` had sent it.
  void inject(const std::string& from, const std::string& to, const Packet& packet);

  Broker& broker() { return dynamic_cast<Broker&>(agent("broker")); }
  LinkedAgent& agent(const std::string& name) { return *host(name).agent; }
  FakeStore& store() { return *store_; }
  FakeExecutor& executor(const std::string& name) { return *host(name).executor; }
  Line& line(const std::string& from, const std::string& to);

  TaskRecord task(JobId job, std::uint32_t task = 0) const { return store_->task(job, task); }
  TaskState state(JobId job, std::uint32_t number = 0) const { return task(job, number).state; }
  std::vector<Execution> executions(JobId job) const { return stage_.executions_of(job); }
  const std::deque<Execution>& executions() const { return stage_.executions; }

 private:
  struct Host {
    AgentPorts ports;
    AgentSettings settings;
    Capacity capacity;
    std::unique_ptr<FakeExecutor> executor;
    std::unique_ptr<LinkedAgent> agent;
  };

  Host& add(const std::string& name, Role role);
  Host& host(const std::string& name) { return *hosts_.at(name); }

  Timeline timeline_;
  Stage stage_;
  std::unique_ptr<FakeStore> store_;
  std::map<std::string, std::unique_ptr<Host>> hosts_;
};

}  // namespace gridq::testing
