#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "cli/grid_flags.hpp"
#include "cli/service/verbs.hpp"
#include "client/grid_choice.hpp"
#include "client/live_ground.hpp"
#include "services/rescheduler.hpp"
#include "services/study/training.hpp"

namespace gridq::cli::service {
namespace {

using OnEpisode = std::function<void(const services::Episode&)>;

struct TrainOptions {
  GridChoice grid;
  std::string out = "rescheduler.model";
  std::uint64_t seed = 1;
  std::uint32_t episodes = 0;
  std::uint32_t attempts = services::Course{}.attempts;
  bool live = false;
  std::optional<Duration> interval;
  std::optional<Bytes> memory;
  bool json = false;

  services::Course course() const {
    constexpr std::uint32_t live_episodes = 10;
    const std::uint32_t usual = live ? live_episodes : services::Course{}.episodes;
    return {episodes > 0 ? episodes : usual, attempts};
  }
};

std::string train_live(const TrainOptions& options, const OnEpisode& on_episode) {
  const services::Course course = options.course();
  const LiveGround::Setup setup{options.seed, options.interval.value_or(Duration{0.5}),
                                options.memory.value_or(Bytes{50'000'000}),
                                course.attempts * services::Rescheduler::readings_per_pass};
  const auto client = options.grid.connect();
  LiveGround ground{*client, setup};
  fmt::print(stderr, "This takes {}.\n",
             to_text(setup.interval * static_cast<double>(setup.readings * course.episodes)));
  client->catch_interrupts();
  try {
    std::string model = train(ground, course, on_episode);
    ground.clear();
    return model;
  } catch (const Interrupted&) {
    ground.clear();
    return {};
  }
}

ExitCode run_training(const TrainOptions& options) {
  if (!options.live && (options.interval || options.memory)) {
    throw InputError("--interval and --memory are for training with --live");
  }
  if (const auto folder = std::filesystem::absolute(options.out).parent_path();
      !is_directory(folder)) {
    throw InputError(Origin{"--out"}, folder.string() + " is no folder");
  }
  const services::Course course = options.course();
  nlohmann::ordered_json episodes = nlohmann::ordered_json::array();
  const OnEpisode on_episode = [&](const services::Episode& episode) {
    const ReschedulerTrained& learned = episode.learned;
    episodes.push_back({{"episode", episode.number},
                        {"exploration", episode.exploration},
                        {"moves", learned.attempts},
                        {"reward", learned.reward}});
    if (episode.number % std::max(course.episodes / 20, 1U) == 0) {
      fmt::print(
          stderr, "Episode {} of {}: exploration {:.2f}, {} moves, mean reward {:+.3f} cores\n",
          episode.number, course.episodes, episode.exploration, learned.attempts, learned.reward);
    }
  };
  const std::string model = options.live
                                ? train_live(options, on_episode)
                                : services::train_rescheduler(course, options.seed, on_episode);
  if (model.empty()) {
    fmt::print(stderr, "Interrupted. The load is removed, and no model is written.\n");
    return ExitCode::interrupted;
  }
  write_file(options.out, model);
  if (options.json) {
    fmt::print("{}\n", nlohmann::ordered_json{{"episodes", episodes}}.dump(2));
  }
  fmt::print(stderr,
             "Wrote {0}. `gridq service study --model {0}` tries it, and `model` under "
             "[rescheduler] in a file of services puts it to use.\n",
             options.out);
  return ExitCode::success;
}

}  // namespace

Action declare_train(Flags& flags) {
  auto options = std::make_shared<TrainOptions>();
  flags.option("--out", "FILE", options->out, "Where to write the model (rescheduler.model)");
  flags.integer<std::uint64_t>("--seed", options->seed, 0,
                               std::numeric_limits<std::uint64_t>::max(),
                               "Of the load and the exploration (1)");
  flags.integer("--episodes", options->episodes, 1U, 100'000U,
                "Each has a new load (300; live, 10)");
  flags.integer("--attempts", options->attempts, 12U, 100'000U, "Passes in each episode (180)");
  flags.flag("--live", options->live,
             "Go on from the grid's model, with real load on its resources");
  flags.quantity("--interval", "TIME", options->interval, "Live: between two readings (0.5s)");
  flags.quantity("--memory", "SIZE", options->memory,
                 "Live: about what each generator holds (50MB)");
  flags.flag("--json", options->json, "Print each episode's reward as JSON");
  declare(flags, options->grid);
  return [options] { return run_training(*options); };
}

}  // namespace gridq::cli::service
