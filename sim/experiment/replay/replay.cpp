#include "sim/experiment/replay/replay.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "client/history.hpp"
#include "history/csv.hpp"
#include "live/system/machine.hpp"
#include "plugins/load.hpp"
#include "sim/experiment/replay/twin_config.hpp"

namespace gridq::sim {
namespace {

struct Past {
  std::vector<HistoryRecord> records;
  std::vector<AgentStatus> agents;
  /// Empty for a file.
  std::string broker;
  std::vector<PoolStatus> pools;
};

/// The client, and ZeroMQ's threads with it, are gone before any run is forked.
Past read_past(const ReplayOptions& options) {
  if (!options.file.empty()) {
    return {parse_history(read_file(options.file, largest_history_file), options.file)};
  }
  const auto client = options.grid.connect();
  auto status = client->ask<Status>(GetStatus{});
  return {fetch_history(*client), std::move(status.agents), client->access().broker,
          std::move(status.pools)};
}

void keep_replayable(std::vector<HistoryRecord>& records, const ReplayOptions& options) {
  const Origin origin{options.file.empty() ? "--replay" : options.file};
  // An imported row need not say when it came.
  std::erase_if(records, [](const HistoryRecord& record) { return record.response <= Duration{}; });
  if (records.empty()) {
    throw InputError(
        origin, "the history has no job with a submission time and a response; run some first");
  }
  const double last = std::ranges::max_element(records, {}, &HistoryRecord::submitted)->submitted;
  std::erase_if(records, [&](const HistoryRecord& record) {
    return Duration{last - record.submitted} > options.since.value_or(forever);
  });
  for (const HistoryRecord& record : records) {
    if (!is_agent_name(record.resource)) {
      throw InputError(origin,
                       fmt::format(R"(the resource "{}" needs a name of letters, digits, - and _)",
                                   printable(record.resource)));
    }
  }
}

/// The config given, else the one that runs here, else a lone broker with the default policies.
TwinRequest request_for(const ReplayOptions& options, const std::string& given, const Past& past) {
  std::optional<std::filesystem::path> file;
  if (!given.empty()) {
    file = std::filesystem::absolute(given);
  } else if (options.file.empty()) {
    file = options.grid.state().config();
  }
  const std::string broker = past.broker.empty() ? options.grid.broker : past.broker;
  return {.text = file ? read_file(*file, largest_config)
                       : fmt::format("[broker.{}]\n", broker.empty() ? "main" : broker),
          .file = file.value_or(std::filesystem::absolute("grid.toml")),
          .broker = broker,
          .knows_who_is_up = given.empty() && !past.agents.empty(),
          .pools = past.pools};
}

}  // namespace

Replay::Scratch::~Scratch() {
  if (!folder.empty()) {
    live::remove_tree(folder);
  }
}

std::filesystem::path Replay::choose_folder(const std::string& out) {
  if (out.empty()) {
    scratch_.folder =
        std::filesystem::temp_directory_path() / ("gridq-replay-" + live::random_token());
    live::make_private_folder(scratch_.folder);
    return scratch_.folder;
  }
  std::filesystem::path folder = std::filesystem::path{out} / "replay";
  make_folder(folder);
  return folder;
}

Replay::Replay(const ReplayOptions& options, SimOptions& sim) : options_(options) {
  if (!options.wanted && options.file.empty()) {
    if (options.teach || options.since) {
      throw InputError("--teach and --since go with --replay");
    }
    if (sim.config.empty()) {
      throw InputError("name a config, or a live grid's history with --replay");
    }
    return;
  }
  const bool has_several = sim.seeds > 1 || !sim.sweeps.empty() || sim.policies.size() > 1 ||
                           (!sim.policies.empty() && split(sim.policies[0], ',').size() > 1);
  if (options.teach && (has_several || sim.on_grid)) {
    throw InputError(Origin{"--teach"},
                     "it takes one run, made here; give one policy and one seed");
  }
  Past past = read_past(options);
  keep_replayable(past.records, options);
  TwinRequest request = request_for(options, sim.config, past);
  const GridConfig live = plugins::checked_config(request.text, request.file);
  request.broker =
      request.broker.empty() ? live.agents.front().name : live.agent_named(request.broker).name;
  request.overrides = sim.overrides;

  const Recording recording{std::move(past.records), past.agents};
  TwinConfig twin = twin_config(request, recording);
  const std::filesystem::path folder = choose_folder(sim.out);
  sim.config = folder / "grid.toml";
  sim.overrides = std::move(twin.overrides);
  if (options.teach && sim.save_learned.empty()) {
    sim.save_learned = folder / "learned";
  }
  write_file(sim.config, twin.text);
  write_file(folder / twin_trace, recording.job_list(live.classes, twin.has_capped_link));
  fmt::print(stderr, "{}", recording.summary());
}

void Replay::hand_back(const std::filesystem::path& saved) const {
  if (!options_.teach) {
    return;
  }
  const live::StateFolder state = options_.grid.state();
  std::vector<std::string> taught;
  for (const live::LocalAgent& agent : state.agents()) {
    if (const auto learned = live::read_if_there(saved / (agent.name + ".json"))) {
      live::save_private(state.taught_of(agent.name), *learned);
      taught.push_back(agent.name);
    }
  }
  if (taught.empty()) {
    throw InputError(
        Origin{"--teach"},
        fmt::format("none of these agents lives in {}; use --save-learned", state.path().string()));
  }
  fmt::print(stderr, "Taught this machine's agents: {}.\n", fmt::join(taught, ", "));
}

}  // namespace gridq::sim
