// Jobs a second in bare SimGrid, for three ways to own the executions of many busy hosts.
// Every host runs one job after another, so the simulator does nothing but start and end them.
#include <fmt/core.h>
#include <simgrid/s4u.hpp>

#include <ctime>

#include "base/random.hpp"
#include "sim/child_runs.hpp"
#include "sim/runtime/calendar.hpp"
#include "sim/runtime/platform.hpp"
#include "sim/runtime/simgrid_names.hpp"
#include "sim/runtime/workers.hpp"

namespace gridq::sim {
namespace {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Ends its process with the rate, once enough jobs have ended while all hosts were busy.
class Bench {
 public:
  Bench(std::size_t host_count, const Child& child) : child_(child), calendar_(start_engine()) {
    s4u::NetZone* const zone = make_root_zone();
    for (std::size_t i = 0; i < host_count; ++i) {
      hosts_.push_back(add_host(*zone, fmt::format("host-{}", i), {1e6})->seal());
    }
    zone->seal();
  }

  void in_main_context() {
    s4u::Exec::on_completion_cb([this](const s4u::Activity& ended) {
      s4u::Host* const host = dynamic_cast<const s4u::Exec&>(ended).get_host();
      calendar_.at(calendar_.now(), [this, host] {
        count_job();
        start_unowned(host);
      });
    });
    for (s4u::Host* const host : hosts_) {
      start_unowned(host);
    }
    run();
  }

  void in_an_actor_per_host() {
    for (s4u::Host* const host : hosts_) {
      add_actor(*host, "agent", [this, host] {
        while (true) {
          start_on(host)->wait();
          count_job();
        }
      });
    }
    s4u::Engine::get_instance()->run();
  }

  void in_pooled_workers() {
    Workers workers{*hosts_.front()};
    for (s4u::Host* const host : hosts_) {
      start_in(workers, host);
    }
    run();
  }

 private:
  s4u::ExecPtr start_on(s4u::Host* host) {
    s4u::ExecPtr exec = s4u::Exec::init()->set_flops_amount(1e5 + random_.exponential(1e6));
    exec->set_host(host)->start();
    return exec;
  }

  void start_unowned(s4u::Host* host) {
    calendar_.touch_engine();
    unowned_[host] = start_on(host);
  }

  void start_in(Workers& workers, s4u::Host* host) {
    calendar_.touch_engine();
    workers.run([this, &workers, host] {
      start_on(host)->wait();
      calendar_.at(calendar_.now(), [this, &workers, host] {
        count_job();
        start_in(workers, host);
      });
    });
  }

  void run() {
    calendar_.run([] { return true; });
  }

  void count_job() {
    constexpr double seconds_measured = 2;
    if (jobs_++ == 0) {
      began_ = cpu_seconds();
    } else if (jobs_ % 256 == 0 && cpu_seconds() - began_ > seconds_measured) {
      child_.finish(fmt::format("{:.0f}", jobs_ / (cpu_seconds() - began_)));
    }
  }

  const Child& child_;
  Calendar calendar_;
  Random random_{1};
  std::vector<s4u::Host*> hosts_;
  std::unordered_map<s4u::Host*, s4u::ExecPtr> unowned_;
  unsigned jobs_ = 0;
  double began_ = 0;
};

void print_row(std::string_view owner, void (Bench::*host_jobs)()) {
  constexpr std::array<std::size_t, 3> sizes{10, 1'000, 10'000};
  const auto measure = [&](std::size_t size, const Child& child) {
    Bench bench{sizes.at(size), child};
    (bench.*host_jobs)();
  };
  const std::vector<std::string> rates = run_in_children(sizes.size(), 1, measure, [](double) {});
  fmt::print("{:<20}{:>10}{:>10}{:>10}\n", owner, rates[0], rates[1], rates[2]);
  std::fflush(stdout);
}

}  // namespace
}  // namespace gridq::sim

int main() {
  using gridq::sim::Bench;
  fmt::print("Jobs a CPU second\n{:<20}{:>10}{:>10}{:>10}\n", "busy hosts", 10, 1'000, 10'000);
  std::fflush(stdout);
  gridq::sim::print_row("main context", &Bench::in_main_context);
  gridq::sim::print_row("an actor per host", &Bench::in_an_actor_per_host);
  gridq::sim::print_row("pooled workers", &Bench::in_pooled_workers);
}
