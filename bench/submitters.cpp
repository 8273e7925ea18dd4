// Usage: bench-submitters ACCESS-FILE JOBS
// Many clients at once, each of which submits single jobs and waits for them. bench/soak runs it.
#include <fmt/core.h>

#include <atomic>
#include <thread>

#include "client/client.hpp"
#include "live/system/machine.hpp"

namespace {

using namespace gridq;

constexpr int client_count = 32;

bool run_one_job(Client& client) {
  const Order order{.token = live::random_token(),
                    .terms = {.name = "echo"},
                    .command = {.arguments = {"echo", "a line for the log"}}};
  const JobId job = client.ask<Accepted>(order).job;
  return client.ask<Counts>(Watch{{job}}).completed == 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: bench-submitters ACCESS-FILE JOBS\n");
    return 2;
  }
  const live::Access access = live::Access::load(argv[1]);
  std::atomic<long> left = std::stol(argv[2]);
  std::atomic<long> unsuccessful = 0;
  {
    std::vector<std::jthread> clients(client_count);
    for (std::jthread& thread : clients) {
      thread = std::jthread{[&] {
        Client client{access, true};
        while (left-- > 0) {
          unsuccessful += run_one_job(client) ? 0 : 1;
        }
      }};
    }
  }
  return unsuccessful == 0 ? 0 : 1;
}
