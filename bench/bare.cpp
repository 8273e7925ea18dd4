// The least that SimGrid must do for a config's first workload on a platform file: each job is a
// comm to the next host in turn, an execution, and a comm back. bench/scale compares gridq with it.
#include <fmt/core.h>
#include <simgrid/s4u.hpp>

#include "base/files.hpp"
#include "broker/policies.hpp"
#include "sim/runtime/platform.hpp"
#include "sim/runtime/simgrid_names.hpp"
#include "sim/runtime/workers.hpp"
#include "sim/scenario.hpp"
#include "sim/workload/synthetic.hpp"

namespace gridq::sim {
namespace {

[[noreturn]] void run_bare(const Scenario& scenario) {
  const GridConfig& config = scenario.config;
  const Platform platform{config, scenario.platform};
  s4u::Host* const broker = &platform.host(0);
  // The stream from which gridq draws the same jobs under seed 1.
  SyntheticSource source{config.workloads.front(), scenario.end,
                         Random{1, "workload 0 " + config.agents.front().name}};
  Workers workers{platform.backstage()};
  std::uint64_t completed = 0;
  add_actor(*broker, "broker", [&] {
    std::size_t turn = 0;
    while (const std::optional<Arrival> job = source.next()) {
      s4u::this_actor::sleep_until(job->time.seconds());
      s4u::Host* const host = &platform.host(1 + turn++ % (config.agents.size() - 1));
      workers.run([&, host, input = job->input, program = job->program] {
        s4u::Comm::sendto(broker, host, input.value());
        s4u::Exec::init()->set_flops_amount(program.work.value())->set_host(host)->start()->wait();
        s4u::Comm::sendto(host, broker, program.output.value());
        ++completed;
      });
    }
    while (!workers.all_idle()) {
      s4u::this_actor::sleep_for(60);
    }
    fmt::print(R"({{"runs": [{{"completed": {}}}]}})", completed);
    std::fflush(stdout);
    std::_Exit(0);
  });
  platform.engine().run();
  std::_Exit(1);
}

}  // namespace
}  // namespace gridq::sim

int main(int argc, char** argv) {
  using namespace gridq;
  if (argc < 2) {
    fmt::print(stderr, "usage: bench-bare CONFIG [KEY=VALUE]...\n");
    return 2;
  }
  sim::Inputs inputs;
  sim::run_bare(inputs.prepare(parse_config(read_text(argv[1], largest_config), argv[1],
                                            {argv + 2, argv + argc}, Policies{}.names(),
                                            inputs.host_lister())));
}
