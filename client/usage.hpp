// What the grid was used for, added up from the records of attempts.
#pragma once

#include <nlohmann/json.hpp>

#include "client/client.hpp"

namespace gridq {

struct UsageQuery {
  /// Each is "user", "program" or "machine".
  std::vector<std::string> by;
  /// In seconds since 1970.
  double since = -std::numeric_limits<double>::infinity();
  double until = std::numeric_limits<double>::infinity();
  /// Only this one's, unless it is empty.
  std::string user;
};

/// Throws an InputError for another word. Each may be a list with commas.
std::vector<std::string> parse_grouping(const std::vector<std::string>& lists);

class UsageReport {
 public:
  explicit UsageReport(UsageQuery query) : query_(std::move(query)) {}

  /// An attempt that was `cut_short` adds its hours, but is no task that ended there.
  void add(const HistoryRecord& record, bool cut_short);
  void add_all(Client& client);

  std::string text() const;
  std::string csv() const;
  /// An object for each group, the one with most core-hours first.
  nlohmann::ordered_json json() const;

 private:
  struct Sums {
    std::uint64_t tasks = 0;
    std::uint64_t failed = 0;
    double core_hours = 0;
    double cpu_hours = 0;
    double gpu_hours = 0;
    /// Of the attempts that asked for memory and were measured: their hours, and bytes times those.
    double memory_hours = 0;
    double memory_asked = 0;
    double memory_used = 0;
    Bytes peak_memory;
    std::uint64_t deadlines = 0;
    std::uint64_t deadlines_met = 0;
    double cost = 0;
  };

  static nlohmann::ordered_json figures_of(const Sums& sums);

  UsageQuery query_;
  std::map<std::vector<std::string>, Sums> groups_;
};

}  // namespace gridq
