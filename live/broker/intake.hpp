// Checks what clients submit, and makes jobs of it.
#pragma once

#include "live/broker/job_queries.hpp"
#include "live/net/listener.hpp"

namespace gridq::live {

/// A token names a folder, so it must be just what `random_token` gives.
void check_token(const std::string& token);

class Intake {
 public:
  Intake(Broker& broker, SqliteJournal& journal, const JobQueries& jobs)
      : broker_(broker), journal_(journal), jobs_(jobs) {}

  /// Both throw an InputError for what cannot be a job.
  Accepted accept(const Identity& client, Order order);
  Accepted accept(const Identity& client, const Retry& retry);
  /// What `accept` would say, without making a job.
  Accepted preview(const Identity& client, const Order& order) const;

 private:
  void check(const Order& order) const;
  JobTerms terms_of(const Identity& client, const Order& order) const;
  Accepted enter(const Identity& client, const std::string& token, const Order& order);

  Broker& broker_;
  SqliteJournal& journal_;
  const JobQueries& jobs_;
};

}  // namespace gridq::live
