// The whole life of one live agent: wires it to its ports, and runs it until it is told to stop.
#pragma once

#include "broker/policies.hpp"
#include "live/grid/agent_plan.hpp"
#include "live/grid/restart.hpp"

namespace gridq::live {

/// A neighbour will not have this agent: its key is unknown, or its protocol is another.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// If it is `detached` it logs to its folder, and closes standard error once it is ready.
void run_agent(AgentPlan plan, const StateFolder& state, const Policies& policies, AgentLife life);

}  // namespace gridq::live
