// A broker with all that it needs on a real machine, resumed from its folder.
#pragma once

#include "live/broker/client_api.hpp"
#include "live/broker/job_id_mark.hpp"
#include "live/broker/pruner.hpp"
#include "live/broker/service_api.hpp"
#include "live/pools/live_supply.hpp"

namespace gridq::live {

struct LiveBroker {
  struct Setup {
    fs::path journal_file;
    Retention retention;
    std::vector<Admission> others;
    std::vector<Neighbour> neighbours;
    Admitted welcome;
    LiveSupply::Setup supply;
  };

  /// Its logs and held files go beside the journal.
  LiveBroker(const AgentContext& context, const PlacementTable& placements, Mesh& mesh,
             DiskThreads& disk, const Setup& setup);

  Store store;
  SqliteJournal journal{store};
  JobIdMark mark;
  JobFiles files;
  SqliteHistory history;
  LiveSupply supply;
  Broker broker;
  SharingState sharing;
  ServiceApi services;
  Pruner pruner;
  Admissions admissions;
  ClientApi clients;
};

}  // namespace gridq::live
