// Answers clients' requests (messages/client.capnp) for a live broker.
#pragma once

#include "live/desk/admissions.hpp"

namespace gridq::live {

class FrontDesk {
 public:
  /// `welcome` is what an invited peer is told.
  FrontDesk(Clock& clock, const Office& office, Mesh& mesh, Admissions& admissions,
            Admitted welcome);
  ~FrontDesk();

  void on_request(const Session& session, const std::string& bytes);
  void on_client_gone(const Session& session);
  /// Something that a client may be waiting for has happened.
  void on_news() { review_.ring_soon(); }

 private:
  struct Visitor;
  /// Nothing means not yet.
  using Outcome = std::optional<Answer>;

  void serve(std::uint64_t session, Visitor& visitor);
  void send_when_stored(std::uint64_t session, Reply answered);
  void review();
  void lend_to(JobId job, Visitor& visitor) const;

  Outcome answer(Visitor& visitor, Order& order);
  Outcome answer(Visitor& visitor, const Retry& retry);
  Outcome answer(Visitor& visitor, const Upload& upload) const;
  Outcome answer(Visitor& visitor, const Find& find) const;
  Outcome answer(Visitor& visitor, const Page& page) const;
  Outcome answer(Visitor& visitor, const Watch& watch);
  Outcome answer(Visitor& visitor, const Await& await);
  Outcome answer(Visitor& visitor, const Cancel& cancel) const;
  Outcome answer(Visitor& visitor, const Read& read) const;
  Outcome answer(Visitor& visitor, const Fetch& fetch) const;
  Outcome answer(Visitor& visitor, const Explain& question) const;
  Outcome answer(Visitor& visitor, const Survey& question) const;
  Outcome answer(Visitor& visitor, const Admit& admit);
  Outcome answer(Visitor& visitor, const Revoke& revoke);
  Outcome answer(Visitor& visitor, const Drain& drain);
  Outcome answer(Visitor& visitor, const ApplyServices& request) const;
  Outcome answer(Visitor& visitor, const AdjustService& request) const;
  Outcome answer(Visitor& visitor, const Rebalance& request) const;
  Outcome answer(Visitor& visitor, const Lesson& request) const;
  Outcome answer(Visitor& visitor, const Recall& recall) const;
  Outcome answer(Visitor& visitor, const Import& import) const;
  Outcome answer(Visitor& visitor, const Teach& teach) const;
  static Outcome answer(Visitor& visitor, std::monostate unknown);

  Clock& clock_;
  Office office_;
  Mesh& mesh_;
  Admissions& admissions_;
  Admitted welcome_;
  std::map<std::uint64_t, std::unique_ptr<Visitor>> visitors_;
  Alarm review_{clock_, [this] { review(); }};
};

}  // namespace gridq::live
