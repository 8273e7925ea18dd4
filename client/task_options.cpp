#include "client/task_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include <map>
#include "agents/gpu_amount.hpp"
#include "base/errors.hpp"
#include "base/units.hpp"
#include "base/words.hpp"
#include "broker/task_set.hpp"
#include "live/executors/task_program.hpp"
#include "live/files/placeholders.hpp"

namespace gridq {
namespace {

/// Tasks that shared a checkpoint would go on from each other's state.
void require_own_checkpoints(const Order& order) {
  const live::TaskCommands commands{order};
  std::map<std::string, std::uint32_t> owners;
  // A path that lacks a placeholder shows among so many tasks, however the values vary.
  constexpr std::size_t most_compared_paths = 200'000;
  for (TaskSet tasks{order.terms.tasks}; !tasks.empty() && owners.size() < most_compared_paths;) {
    const std::uint32_t task = tasks.take_first();
    for (const std::string& path : commands.expanded(order.command.checkpoints, task)) {
      if (const std::uint32_t owner = owners.try_emplace(path, task).first->second; owner != task) {
        throw InputError(Origin{"--checkpoint"},
                         fmt::format("tasks {} and {} would share {}; put {{#}} in the path", owner,
                                     task, quote(path)));
      }
    }
  }
}

}  // namespace

void parse_gpus(std::string_view text, Needs& needs) {
  const double amount = parse_number<double>(trim(text)).value_or(-1);
  if (!set_gpus(needs, amount)) {
    throw InputError(
        quote(text) +
        " is neither a whole number from 0 to 1024, nor a share of one GPU such as 0.5");
  }
}

void parse_warning(std::string_view text, Command& command) {
  constexpr Duration usual_lead{60};
  const std::size_t sign = text.find('@');
  std::string name{text.substr(0, sign)};
  std::ranges::transform(name, name.begin(), [](unsigned char letter) {
    return static_cast<char>(std::toupper(letter));
  });
  for (const std::string_view prefix : {"B:", "SIG"}) {  // The first is as Slurm's users write it.
    name.erase(0, name.starts_with(prefix) ? prefix.size() : 0);
  }
  if (const char* const numbered = ::sigabbrev_np(parse_number<int>(name).value_or(0))) {
    name = numbered;
  }
  const std::optional<int> signal = live::signal_named(name);
  if (!signal || signal == SIGKILL || signal == SIGSTOP) {
    throw InputError(quote(text.substr(0, sign)) +
                     " is no signal that a program can handle; write it like USR1@60s");
  }
  command.warning_signal = name;
  const std::string_view lead = sign == std::string_view::npos ? "" : text.substr(sign + 1);
  if (const std::optional<unsigned> seconds = parse_number<unsigned>(lead)) {
    command.warning_lead = Duration{1.0 * *seconds};
  } else {
    command.warning_lead =
        sign == std::string_view::npos ? usual_lead : parse_quantity<Duration>(lead);
  }
}

void check_task_options(const Order& order) {
  const Command& command = order.command;
  if (!command.warning_signal.empty() && command.time_limit == forever) {
    throw InputError(Origin{"--signal"}, "it warns of a time limit, so add --time-limit");
  }
  if (!command.warning_signal.empty() && command.warning_lead >= command.time_limit) {
    throw InputError(
        Origin{"--signal"},
        fmt::format("{} before the end is not within the --time-limit of {}",
                    gridq::to_text(command.warning_lead), gridq::to_text(command.time_limit)));
  }
  if (const Bytes request = order.terms.requirements.needs.memory;
      command.memory_limit > Bytes{} && request > command.memory_limit) {
    throw InputError(Origin{"--memory-limit"},
                     fmt::format("{} is less than the --memory of {}",
                                 gridq::to_text(command.memory_limit), gridq::to_text(request)));
  }
  if (!command.checkpoints.empty()) {
    require_own_checkpoints(order);
  }
}

bool needs_recent_resource(const Command& command) {
  const auto is_glob = [](const std::string& path) {
    return path.find_first_of("*?") != std::string::npos;
  };
  return command.grace != Command{}.grace || !command.warning_signal.empty() ||
         !command.checkpoints.empty() || command.memory_limit > Bytes{} ||
         !command.script.empty() || command.has_stdin ||
         std::ranges::any_of(command.outputs, is_glob);
}

bool needs_recent_broker(const Order& order) {
  return needs_recent_resource(order.command) || !order.sweep.empty() ||
         !order.terms.after_each.empty() || !order.terms.after_any.empty();
}

}  // namespace gridq
