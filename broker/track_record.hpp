// What a broker can tell its users of their programs and machines, as `gridq learned` shows it.
#pragma once

#include <map>
#include <unordered_map>

#include "agents/average.hpp"
#include "agents/learning/learned.hpp"
#include "messages/agent.hpp"

namespace gridq {

class TrackRecord {
 public:
  /// An attempt has ended by itself.
  void add(const std::string& program, const std::string& resource, bool succeeded,
           const Usage& usage);
  void on_price(const std::string& resource, double price) { prices_[resource] = price; }
  /// The mean of its recent runs there, if there have been a few.
  std::optional<Duration> usual_time(const std::string& program, const std::string& resource) const;

  /// Programs that it no longer follows are dropped from `learned`, unless it follows none.
  void save(Learned& learned) const;

 private:
  struct Runs {
    double count = 0;
    Average failures{0.02};
    /// Of those that succeeded.
    Average seconds{0.02};
    std::uint64_t latest = 0;
  };

  /// By program and resource.
  std::map<std::pair<std::string, std::string>, Runs> runs_;
  std::unordered_map<std::string, double> prices_;
  std::uint64_t added_ = 0;
};

}  // namespace gridq
