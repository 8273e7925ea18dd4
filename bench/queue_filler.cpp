// Usage: bench-queue-filler ACCESS-FILE JOBS
// Submits arrays of 50 short sleeps from many clients at once. bench/watching runs it.
#include <fmt/core.h>

#include <atomic>
#include <thread>

#include "client/client.hpp"
#include "live/system/machine.hpp"

int main(int argc, char** argv) {
  using namespace gridq;
  if (argc != 3) {
    fmt::print(stderr, "usage: bench-queue-filler ACCESS-FILE JOBS\n");
    return 2;
  }
  const live::Access access = live::Access::load(argv[1]);
  std::atomic<long> left = std::stol(argv[2]);
  std::vector<std::jthread> clients(32);
  for (std::jthread& thread : clients) {
    thread = std::jthread{[&] {
      Client client{access, true};
      for (long job = left--; job > 0; job = left--) {
        Order order{.token = live::random_token(),
                    .command = {.arguments = {"sleep", "0.05"}},
                    .numbering = {{1, 50}}};
        order.terms.name = fmt::format("program-{}", job % 10);
        order.terms.deadline = job % 2 == 0 ? Duration{7200} : forever;
        order.terms.tasks = order.numbering;
        client.ask<Accepted>(std::move(order));
      }
    }};
  }
  return 0;
}
