#include "live/journal/salvage.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/selection.hpp"

namespace gridq::cli {
namespace {

struct SalvageOptions {
  GridChoice grid;
  std::string broker;
  bool json = false;
};

/// "3 7-9", as the other verbs take them.
std::string as_id_ranges(const std::vector<JobId>& jobs) {
  const auto follows = [&](std::size_t i) {
    return i > 0 && i < jobs.size() &&
           JobId{static_cast<std::uint64_t>(jobs[i - 1]) + 1} == jobs[i];
  };
  std::string text;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (!follows(i) || !follows(i + 1)) {
      text += (follows(i) ? "-" : " ") + label_of(jobs[i]);
    }
  }
  return text;
}

ExitCode salvage(const SalvageOptions& options) {
  const live::StateFolder state = options.grid.state();
  const std::string broker = state.broker_with_journal(options.broker);
  const live::AgentLock claim = state.claim(broker, Role::broker);
  const live::Salvaged salvaged = live::salvage_journal(state.journal_of(broker));
  if (options.json) {
    const nlohmann::ordered_json json{{"kept", salvaged.kept},
                                      {"lost", salvaged.lost},
                                      {"short_tables", salvaged.short_tables},
                                      {"original", salvaged.original}};
    fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    return ExitCode::success;
  }
  fmt::print("Jobs kept: {}\nJobs lost:{}\n", salvaged.kept,
             salvaged.lost.empty() ? " none" : as_id_ranges(salvaged.lost));
  if (!salvaged.short_tables.empty()) {
    fmt::print("Rows are missing from: {}\n", fmt::join(salvaged.short_tables, ", "));
  }
  fmt::print("The journal as it was is kept as {}\n", salvaged.original.string());
  return ExitCode::success;
}

}  // namespace

Action declare_salvage(Flags& flags) {
  auto options = std::make_shared<SalvageOptions>();
  flags.option("broker", "BROKER", options->broker, "Needed only if this machine has several");
  flags.flag("--json", options->json, "Print what was kept and lost as JSON");
  declare_dir(flags, options->grid);
  return [options] { return salvage(*options); };
}

}  // namespace gridq::cli
