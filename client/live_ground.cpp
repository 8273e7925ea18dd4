#include "client/live_ground.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "live/broker/service_api.hpp"
#include "live/system/machine.hpp"

namespace gridq {

LiveGround::LiveGround(Client& client, const Setup& setup) : client_(client), setup_(setup) {
  constexpr std::uint32_t replicas_per_resource = 3;
  for (const AgentStatus& agent : client.ask<Status>(GetStatus{}).agents) {
    if (agent.role == Role::resource && agent.state == "up") {
      replicas_ += replicas_per_resource;
      cores_ += agent.capacity.cores;
    }
  }
  if (replicas_ < 2 * replicas_per_resource) {
    throw InputError("live training needs two resources or more that are up");
  }
}

void LiveGround::remove_load() {
  const auto status = client_.ask<Status>(GetStatus{});
  if (std::ranges::count(status.services, live::training_service, &ServiceStatus::name) > 0) {
    client_.ask<Done>(
        AdjustService{std::string{live::training_service}, AdjustService::Action::remove});
  }
}

void LiveGround::generate_load(std::uint32_t episode) {
  remove_load();
  // The shell's parent is the resource agent, so this finds gridq wherever it is installed. The
  // load ends by itself, in case this program is killed.
  const std::string script = fmt::format(
      "/proc/$PPID/exe service load --seed {} --episode {} --cpu {} --memory {}B --interval {}s "
      "--since {:.0f} --readings {} && exec sleep 2147483647",
      setup_.seed, episode, cores_ / replicas_, setup_.memory.value(), setup_.interval.value(),
      live::wall_clock() * 1000, 2 * setup_.readings);
  const ServiceSpec generators{.name = std::string{live::training_service},
                               .replicas = replicas_,
                               .command = {.arguments = {"sh", "-c", script}},
                               .requirements = {{.millicores = 100}},
                               .warmup = setup_.interval * services::Series::recent_span};
  client_.ask<ServicesApplied>(ApplyServices{{generators}});
}

void LiveGround::await_readings(std::size_t readings) {
  client_.pause(setup_.interval * static_cast<double>(readings));
}

ReschedulerTrained LiveGround::train(TrainRescheduler request) {
  request.interval = setup_.interval;
  return client_.ask<ReschedulerTrained>(request);
}

void LiveGround::clear() {
  remove_load();
  train({.last = true});
}

}  // namespace gridq
