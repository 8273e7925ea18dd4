#include "tests/support/fake/fake_grid.hpp"

#include "messages/codec.hpp"
#include "router/router.hpp"
#include "tests/support/fake/fake_supply.hpp"

namespace gridq::testing {

std::string noise(std::size_t size, std::uint64_t seed) {
  Random random{seed};
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random.next()); });
  return bytes;
}

FakeGrid::Host& FakeGrid::add(const std::string& name, Role role) {
  hosts_[name] = std::make_unique<Host>(Host{AgentPorts{timeline_, name, role}, settings});
  Host& added = host(name);
  added.settings.name = name;
  added.settings.role = role;
  return added;
}

void FakeGrid::add_broker() {
  store_ = std::make_unique<FakeStore>(add("broker", Role::broker).ports);
  restart("broker");
}

void FakeGrid::add_router(const std::string& name) {
  add(name, Role::router);
  restart(name);
}

void FakeGrid::add_resource(const std::string& name, Capacity capacity) {
  Host& added = add(name, Role::resource);
  added.capacity = std::move(capacity);
  added.executor = std::make_unique<FakeExecutor>(name, added.ports, stage_);
  restart(name);
}

void FakeGrid::chain(const std::vector<std::string>& names, Bandwidth rate, Duration latency) {
  for (std::size_t i = 1; i < names.size(); ++i) {
    host(names[i - 1]).ports.join(host(names[i]).ports, rate, latency);
  }
  run_for(100_ms + latency * 4);  // For the adverts, so that paths are known in the order given.
}

void FakeGrid::star(const std::vector<std::string>& resources, const Capacity& capacity) {
  add_broker();
  for (const std::string& name : resources) {
    add_resource(name, capacity);
    chain({"broker", name});
  }
}

JobId FakeGrid::submit(JobTerms terms, Script script) {
  terms.input_size = Bytes{script.input.size()};
  const JobId id = store_->add(terms, script.input);
  store_->set_command(id, script.command);
  stage_.scripts[id] = std::move(script);
  if (host("broker").agent) {
    broker().submit(id, terms);
  }
  return id;
}

void FakeGrid::offer(const JobTerms& terms, Script script, std::function<void(JobId)> accepted) {
  const JobId id = store_->offer(terms, script.input);
  store_->set_command(id, script.command);
  stage_.scripts[id] = std::move(script);
  store_->when_durable([this, id, terms, accepted = std::move(accepted)] {
    if (store_->has(id)) {
      accepted(id);
      broker().submit(id, terms);
    }
  });
}

void FakeGrid::cut(const std::string& one, const std::string& other) {
  host(one).ports.set_plugged(host(other).ports, false);
}

void FakeGrid::mend(const std::string& one, const std::string& other) {
  host(one).ports.set_plugged(host(other).ports, true);
}

void FakeGrid::crash(const std::string& name) {
  Host& victim = host(name);
  victim.ports.attach(nullptr);
  if (victim.executor) {
    victim.executor->attach(nullptr);
  }
  victim.agent.reset();
}

void FakeGrid::restart(const std::string& name) {
  auto& [ports, own_settings, capacity, executor, agent] = host(name);
  if (agent) {
    return;
  }
  ++own_settings.incarnation;
  const AgentContext context{own_settings, policies.sharings, ports, ports};
  if (ports.role() == Role::broker) {
    agent = std::make_unique<Broker>(context, Broker::Parts{policies.placements, *store_, *store_,
                                                            probe_busy, nullptr, false, supply});
  } else if (ports.role() == Role::router) {
    agent = std::make_unique<Router>(context);
  } else {
    auto resource = std::make_unique<Resource>(context, capacity, *executor);
    executor->attach(resource.get());
    agent = std::move(resource);
  }
  ports.attach(agent.get());
  if (ports.role() != Role::broker) {
    return;
  }
  std::vector<ResumedJob> open = store_->recover();
  if (supply != nullptr) {
    supply->on_broker_start();
  }
  if (on_broker_start) {
    on_broker_start(ports, std::move(open));
    return;
  }
  for (ResumedJob& job : open) {
    broker().resume(std::move(job));
  }
}

void FakeGrid::start_worker(const std::string& name, Time leaves) {
  host(name).settings.leaves = leaves;
  restart(name);
}

void FakeGrid::reload_broker() {
  crash("broker");
  host("broker").settings.classes = settings.classes;
  host("broker").settings.people = settings.people;
  restart("broker");
}

void FakeGrid::reload_resource(const std::string& name) {
  auto& [ports, own_settings, capacity, executor, agent] = host(name);
  ports.attach(nullptr);
  ++own_settings.incarnation;
  own_settings.classes = settings.classes;
  auto resource = std::make_unique<Resource>(
      AgentContext{own_settings, policies.sharings, ports, ports}, capacity, *executor);
  ports.attach(resource.get());
  executor->hand_over_to(*resource);
  agent = std::move(resource);
}

void FakeGrid::inject(const std::string& from, const std::string& to, const Packet& packet) {
  host(from).ports.send(agent_id(to), {.packet = encode(packet)});
}

Line& FakeGrid::line(const std::string& from, const std::string& to) {
  return host(from).ports.line_to(host(to).ports);
}

}  // namespace gridq::testing
