// A broker with all that it needs on a real machine, resumed from its folder.
#pragma once

#include "live/desk/front_desk.hpp"
#include "live/desk/pruner.hpp"
#include "live/desk/service_desk.hpp"

namespace gridq::live {

struct LiveBroker {
  struct Setup {
    fs::path journal_file;
    Retention retention;
    std::vector<Peer> others;
    std::vector<Neighbour> neighbours;
    Admitted welcome;
  };

  /// Its logs and held files go beside the journal.
  LiveBroker(const Surroundings& surroundings, const PlacementTable& placements, Mesh& mesh,
             const Setup& setup);

  Store store;
  SqliteJournal journal{store};
  JobFiles files;
  HistoryBook history;
  Broker broker;
  ServiceDesk services;
  Pruner pruner;
  Office office{broker, journal, files, services, history};
  Admissions admissions;
  FrontDesk desk;
};

}  // namespace gridq::live
