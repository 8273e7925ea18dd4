#include "sim/runtime/workers.hpp"

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Semaphore.hpp>

#include <utility>
#include "sim/runtime/simgrid_names.hpp"

namespace gridq::sim {

struct Workers::Worker {
  s4u::SemaphorePtr called = s4u::Semaphore::create(0);
  std::function<void()> work;
};

Workers::Workers(s4u::Host& home) : home_(home) {}

Workers::~Workers() = default;

void Workers::run(std::function<void()> work) {
  if (idle_.empty()) {
    Worker* const worker = workers_.emplace_back(std::make_unique<Worker>()).get();
    idle_.push_back(worker);
    add_actor(home_, "worker", [this, worker] {
      while (true) {
        worker->called->acquire();
        std::exchange(worker->work, nullptr)();
        --busy_;
        idle_.push_back(worker);
      }
    });
  }
  Worker* const worker = idle_.back();
  idle_.pop_back();
  ++busy_;
  worker->work = std::move(work);
  worker->called->release();
}

}  // namespace gridq::sim
