// Answers the questions of watching.capnp. Nothing means not yet.
#pragma once

#include "live/broker/alerts.hpp"
#include "live/broker/job_index.hpp"
#include "live/broker/job_queries.hpp"

namespace gridq::live {

class WatchApi {
 public:
  /// It rings `again` when a question that it could not answer should be put once more.
  WatchApi(const Broker& broker, SqliteJournal& journal, const JobQueries& jobs, Alarm& again);

  std::optional<Answer> answer(const Search& search);
  std::optional<Answer> answer(const ReadEvents& request);
  std::optional<Answer> answer(const GetOverview& request);
  Description describe(TaskId task, const std::string& asker) const;
  void on_pruned(JobId job) { index_.on_pruned(job); }

 private:
  bool has_whole_index(bool with_resources);

  const Broker& broker_;
  SqliteJournal& journal_;
  const JobQueries& jobs_;
  Alarm& again_;
  JobIndex index_{broker_, journal_};
  EventLog events_{journal_.store()};
  Alerts alerts_{broker_, events_};
};

}  // namespace gridq::live
