// A pool of SimGrid actors, each of which waits for one execution at a time.
//
// Agents run in SimGrid's main context, where a packet costs no context switch. But SimGrid scans
// all of an owner's activities whenever one ends, so executions owned by the main context get
// slower with every busy host. bench/hosting.cpp measures the alternatives.
#pragma once

#include <simgrid/forward.h>

#include <functional>
#include <memory>
#include <vector>

namespace gridq::sim {

class Workers {
 public:
  explicit Workers(simgrid::s4u::Host& home);
  ~Workers();

  /// Runs `work` in an actor, starting at this simulated instant.
  void run(std::function<void()> work);
  bool all_idle() const { return busy_ == 0; }

 private:
  struct Worker;

  simgrid::s4u::Host& home_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Worker*> idle_;
  std::size_t busy_ = 0;
};

}  // namespace gridq::sim
