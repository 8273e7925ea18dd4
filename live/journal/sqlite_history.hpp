// A live broker's history of finished tasks, and the classifiers trained on it. Neither is pruned
// with the jobs.
#pragma once

#include "broker/broker.hpp"
#include "broker/ports.hpp"
#include "live/journal/store.hpp"

namespace gridq::live {

class SqliteHistory final : public HistoryLog {
 public:
  /// Past `bound` records, the oldest of the commonest name go first, so that one huge array does
  /// not wipe out what is known of all other jobs.
  SqliteHistory(Store& store, std::uint64_t bound);

  /// Gives a policy that has just been made the classifiers, and the latest records of each name.
  void brief(Broker& broker) const;

  void add(HistoryRecord record) override;
  void add_cut_short(const HistoryRecord& record) override;
  HistoryPage page(const QueryHistory& query) const;
  /// Both throw an InputError for what no gridq would have sent.
  void import_records(const Import& import, Broker& broker);
  void set_classifiers(const SetClassifiers& request, Broker& broker);

 private:
  void insert(const HistoryRecord& record);
  HistoryPage cut_short_after(std::uint64_t after) const;
  void trim();
  std::optional<std::string> note(const std::string& subject) const;
  void set_note(const std::string& subject, const std::string& text);
  /// The ids of the latest, or of the first after `after`, among those with one of the names.
  std::vector<std::uint64_t> latest_ids(const std::vector<std::string>& names,
                                        std::uint64_t count) const;
  std::vector<std::uint64_t> ids_after(const std::vector<std::string>& names, std::uint64_t after,
                                       std::uint64_t count) const;
  HistoryRecord record_at(std::uint64_t id) const;

  Store& store_;
  std::uint64_t bound_;
  std::uint64_t records_ = 0;
};

}  // namespace gridq::live
