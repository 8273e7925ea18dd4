#include "live/desk/live_broker.hpp"

#include <fmt/core.h>

#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

/// A new journal counts from 1 again, and its jobs must not show the logs of the last one's.
const fs::path& with_stray_logs_set_aside(const fs::path& journal) {
  if (const fs::path logs = journal.parent_path() / "logs";
      !fs::exists(journal) && fs::exists(logs)) {
    fs::rename(logs, fmt::format("{}.before-{:.0f}", logs.string(), wall_clock() * 1000));
  }
  return journal;
}

}  // namespace

LiveBroker::LiveBroker(const Surroundings& surroundings, const PlacementTable& placements,
                       Mesh& mesh, const Setup& setup)
    : store(surroundings.clock, with_stray_logs_set_aside(setup.journal_file)),
      files(surroundings.clock, setup.journal_file.parent_path(), journal,
            {.on_failure =
                 [this](Ticket ticket, std::string problem) {
                   broker.on_cargo_failure(ticket, std::move(problem));
                 },
             .on_room = [this](Ticket ticket) { broker.on_cargo_room(ticket); },
             .on_log = [this] { desk.on_news(); }}),
      history(store, setup.retention.history),
      broker(surroundings,
             {.placements = placements, .journal = journal, .cargo = files, .history = &history}),
      services(surroundings.clock, broker, journal),
      pruner(surroundings.clock, store, files, setup.retention),
      admissions(office, mesh, setup.others, setup.neighbours),
      desk(surroundings.clock, office, mesh, admissions, setup.welcome) {
  journal.on_close([this] { pruner.on_job_closed(); });
  store.on_commit([this] { desk.on_news(); });
  history.brief(broker);
  journal.replay(broker.settings().classes,
                 [this](ResumedJob job) { services.resume(std::move(job)); });
}

}  // namespace gridq::live
