// Who may reach a broker and get its jobs: the config's agents, and those that were invited.
#pragma once

#include "broker/broker.hpp"
#include "live/journal/sqlite_journal.hpp"
#include "live/net/mesh.hpp"

namespace gridq::live {

class Admissions {
 public:
  /// `configured` has all the other agents of the config, and `neighbours` those with a link to
  /// this one. It connects all that have not been revoked.
  Admissions(Broker& broker, SqliteJournal& journal, Mesh& mesh,
             const std::vector<Admission>& configured, const std::vector<Neighbour>& neighbours);

  /// Each throws an InputError for a name that does not suit.
  void admit(const Admit& admit);
  void revoke(const std::string& name);
  void drain(const std::string& name, bool drained);
  /// Throws an InputError if a resource that has tasks is no longer in the config.
  void check_busy_are_admitted() const;

  const std::map<std::string, Admission>& peers() const { return peers_; }

 private:
  Admission& peer_named(const std::string& name);
  void connect_invited(const Admission& peer);
  void apply(const Admission& peer);

  Broker& broker_;
  SqliteJournal& journal_;
  Mesh& mesh_;
  std::map<std::string, Admission> peers_;
};

}  // namespace gridq::live
