// Usage: bench-null-resources CONFIG
// Runs all the resources of a config in one process. They are real agents on real connections, but
// each task ends at once, without a process. bench/broker runs it.
#include <fmt/core.h>

#include <list>

#include "broker/policies.hpp"
#include "client/grid_choice.hpp"
#include "live/grid/agent_plan.hpp"
#include "live/system/spawn.hpp"
#include "resource/resource.hpp"

namespace gridq {
namespace {

class NullResource final : Executor {
 public:
  NullResource(live::Loop& loop, const live::AgentPlan& plan, const Policies& policies)
      : loop_(loop),
        mesh_(loop, {plan.agent.name, plan.keys, {}, *plan.settings.packet},
              {.on_refused = [](const std::string& /*reason*/) {},
               .on_activity = [] {},
               .on_trouble = [] {}}),
        agent_({plan.settings, policies.sharings, loop, mesh_},
               {.cores = plan.agent.cores.value_or(1), .memory = Bytes{1'000'000'000}}, *this) {
    mesh_.add(plan.neighbours.front());
    mesh_.attach(agent_);
  }

 private:
  void prepare(Ticket /*ticket*/, const Dispatch& /*dispatch*/) override {}
  void start(Ticket ticket, std::size_t /*lane*/,
             std::span<const std::uint32_t> /*gpus*/) override {
    loop_.soon([this, ticket] {
      agent_.on_exit(ticket, {Ending::Kind::exited}, {.wall = Duration{1e-5}}, {});
    });
  }
  void stop(Ticket /*ticket*/) override {}
  void move(Ticket /*ticket*/, std::size_t /*lane*/) override {}
  void apportion(std::span<const Allotment> /*lanes*/) override {}
  Payload read(Ticket /*ticket*/, Bytes /*offset*/, Bytes /*size*/) override { return {}; }
  void append(Ticket /*ticket*/, const Payload& /*payload*/) override {}
  void discard(Ticket /*ticket*/) override {}

  live::Loop& loop_;
  live::Mesh mesh_;
  Resource agent_;
};

}  // namespace
}  // namespace gridq

int main(int argc, char** argv) {
  using namespace gridq;
  if (argc != 2) {
    fmt::print(stderr, "usage: bench-null-resources CONFIG\n");
    return 2;
  }
  live::raise_descriptor_limit();
  const GridConfig config = load_live_config(argv[1]);
  const live::StateFolder state{""};
  const Policies policies;
  live::Loop loop;
  std::list<NullResource> resources;
  for (const AgentConfig& agent : config.agents) {
    if (agent.role == Role::resource) {
      resources.emplace_back(loop, live::plan_agent(config, agent, state), policies);
    }
  }
  loop.run_until([] { return false; });
}
