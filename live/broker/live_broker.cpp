#include "live/broker/live_broker.hpp"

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

LiveBroker::LiveBroker(const AgentContext& context, const PlacementTable& placements, Mesh& mesh,
                       DiskThreads& disk, const Setup& setup)
    : store(disk, with_stray_logs_set_aside(setup.journal_file)),
      mark(setup.journal_file.parent_path(), journal),
      files(
          disk, setup.journal_file.parent_path(), journal,
          {.on_failure = [this](
                             Ticket ticket,
                             Ending ending) { broker.on_files_failure(ticket, std::move(ending)); },
           .on_input_listed = [this](Ticket ticket) { broker.on_input_listed(ticket); },
           .on_change =
               [this](Ticket ticket) {
                 broker.on_spool_change(ticket);
                 clients.on_news();
               },
           .on_room = [this](Ticket ticket, Bytes offset) { broker.on_disk_room(ticket, offset); },
           .terms_of = [this](JobId job) -> const JobTerms& {
             return broker.open_job(job)->view.terms;
           }}),
      history(store, setup.retention.history),
      supply(disk.loop(), store, mesh, setup.supply),
      broker(context, {.placements = placements,
                       .journal = journal,
                       .files = files,
                       .history = &history,
                       .forecasts = true,
                       .workers = &supply}),
      sharing(context.clock, store, broker),
      services(context.clock, broker, journal),
      pruner(context.clock, store, files, setup.retention),
      admissions(broker, journal, mesh, setup.others, setup.neighbours),
      clients(context.clock, {broker, journal, files, services, history, admissions, mesh, sharing},
              setup.welcome) {
  journal.on_close([this] { pruner.on_job_closed(); });
  pruner.on_pruned([this](JobId job) { clients.on_pruned(job); });
  store.gather_while([this] {
    constexpr std::size_t a_few = 4;
    return broker.attempts().all().size() > a_few;
  });
  store.on_commit([this] { mark.update(); });
  store.on_durable([this] { clients.on_news(); });
  history.brief(broker);
  supply.attach(broker);
  journal.replay(broker.settings().classes,
                 [this](ResumedJob job) { services.resume(std::move(job)); });
}

}  // namespace gridq::live
