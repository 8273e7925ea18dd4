// Answers clients' requests (messages/client.capnp) for a live broker.
#pragma once

#include "live/broker/admissions.hpp"
#include "live/broker/intake.hpp"
#include "live/broker/job_changes.hpp"
#include "live/broker/service_api.hpp"
#include "live/broker/sharing_state.hpp"
#include "live/broker/watch_api.hpp"
#include "live/journal/sqlite_history.hpp"

namespace gridq::live {

class ClientFiles;

class ClientApi {
 public:
  struct Parts {
    Broker& broker;
    SqliteJournal& journal;
    JobFiles& files;
    ServiceApi& services;
    SqliteHistory& history;
    Admissions& admissions;
    Mesh& mesh;
    SharingState& sharing;
  };

  /// `welcome` is what an invited peer is told.
  ClientApi(Clock& clock, const Parts& parts, Admitted welcome);
  ~ClientApi();

  void on_request(const Session& session, const std::string& bytes);
  void on_client_gone(const Session& session);
  /// Something that a client may be waiting for has happened.
  void on_news() { review_.ring_soon(); }
  void on_pruned(JobId job) { watching_.on_pruned(job); }

 private:
  struct ClientConnection;
  /// Nothing means not yet.
  using Outcome = std::optional<Answer>;

  void serve(std::uint64_t session, ClientConnection& connection);
  /// The request is served again, with `ClientConnection::disk_answer`, once the work is done.
  Outcome ask_disk(ClientConnection& connection, std::function<Answer(ClientFiles&)> work);
  void send_when_stored(std::uint64_t session, Reply answered);
  const People& people() const { return parts_.broker.settings().people; }
  void add_forecast(Answer& answer) const;
  void review();
  void lend_to(JobId job, ClientConnection& connection) const;

  Outcome answer(ClientConnection& connection, Order& order);
  Outcome answer(ClientConnection& connection, const Retry& retry);
  Outcome answer(ClientConnection& connection, Upload& upload);
  Outcome answer(ClientConnection& connection, const Find& find) const;
  Outcome answer(ClientConnection& connection, const Page& page) const;
  Outcome answer(ClientConnection& connection, const Watch& watch);
  Outcome answer(ClientConnection& connection, const Await& await);
  Outcome answer(ClientConnection& connection, const Cancel& cancel) const;
  Outcome answer(ClientConnection& connection, const ChangeJobs& change);
  Outcome answer(ClientConnection& connection, const PauseStarts& pause) const;
  Outcome answer(ClientConnection& connection, const Read& read) const;
  Outcome answer(ClientConnection& connection, const Fetch& fetch);
  Outcome answer(ClientConnection& connection, const Explain& question) const;
  Outcome answer(ClientConnection& connection, const Search& search);
  Outcome answer(ClientConnection& connection, const Describe& question) const;
  Outcome answer(ClientConnection& connection, const Preview& preview) const;
  Outcome answer(ClientConnection& connection, const ReadEvents& request);
  Outcome answer(ClientConnection& connection, const GetOverview& request);
  Outcome answer(ClientConnection& connection, const GetStatus& question) const;
  Outcome answer(ClientConnection& connection, const GetLearned& question) const;
  Outcome answer(ClientConnection& connection, const Admit& admit) const;
  Outcome answer(ClientConnection& connection, const Revoke& revoke) const;
  Outcome answer(ClientConnection& connection, const Drain& drain) const;
  Outcome answer(ClientConnection& connection, const ApplyServices& request) const;
  Outcome answer(ClientConnection& connection, const AdjustService& request) const;
  Outcome answer(ClientConnection& connection, const Rebalance& request) const;
  Outcome answer(ClientConnection& connection, const TrainRescheduler& request) const;
  Outcome answer(ClientConnection& connection, const QueryHistory& query) const;
  Outcome answer(ClientConnection& connection, const Import& import) const;
  Outcome answer(ClientConnection& connection, const SetClassifiers& request) const;
  static Outcome answer(ClientConnection& connection, std::monostate unknown);

  Clock& clock_;
  Parts parts_;
  JobQueries jobs_{parts_.broker, parts_.journal, parts_.files};
  Intake intake_{parts_.broker, parts_.journal, jobs_};
  JobChanges changes_{parts_.broker, parts_.journal, jobs_};
  Admitted welcome_;
  std::map<std::uint64_t, std::unique_ptr<ClientConnection>> connections_;
  Alarm review_{clock_, [this] { review(); }};
  WatchApi watching_{parts_.broker, parts_.journal, jobs_, review_};
};

}  // namespace gridq::live
