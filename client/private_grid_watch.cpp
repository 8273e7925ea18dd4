#include "client/private_grid_watch.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "client/grid_choice.hpp"

namespace gridq {

PrivateGridWatch::PrivateGridWatch(live::StateFolder state) : state_(std::move(state)) {
  note_running();
}

void PrivateGridWatch::check() {
  for (const std::string& agent : std::exchange(running_, {})) {
    if (!state_.pid_of(agent)) {
      on_gone(agent);
    }
  }
  note_running();
}

void PrivateGridWatch::note_running() {
  for (const live::LocalAgent& agent : state_.agents()) {
    if (agent.pid || state_.last_words_of(agent.name) == live::still_running) {
      running_.insert(agent.name);
    }
  }
}

void PrivateGridWatch::on_gone(const std::string& agent) {
  constexpr unsigned most_revivals = 10;
  const std::string last_words = state_.last_words_of(agent);
  if (last_words.empty()) {
    fmt::print(stderr, "gridq: the private grid's agent {} was stopped; waiting for `gridq up`\n",
               agent);
    return;
  }
  if (last_words != live::still_running) {
    throw std::runtime_error(
        fmt::format("the private grid's agent {} has ended: {}", agent, printable(last_words)));
  }
  std::vector<live::Launch> launches = prepare_launches(state_, {});
  std::erase_if(launches, [&](const live::Launch& launch) { return launch.name != agent; });
  // An agent that a job has started would end with that job.
  if (launches.empty() || std::getenv("GRIDQ_ATTEMPT") != nullptr) {
    return;
  }
  if (++revivals_ > most_revivals) {
    throw std::runtime_error(fmt::format("the private grid's agent {} keeps dying; see {}", agent,
                                         state_.log_of(agent).string()));
  }
  fmt::print(stderr, "gridq: the private grid's agent {} has died; starting it again\n", agent);
  live::start_detached(state_, launches);
}

}  // namespace gridq
