// The cache of a simulated resource. Each task has at most one cacheable file, its workload's.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>

#include "messages/agent.hpp"

namespace gridq::sim {

class SharedInputs {
 public:
  explicit SharedInputs(Bytes limit) : limit_(limit) {}

  void prepare(Ticket ticket, const CacheableFile& file) { needed_[ticket] = file; }
  /// As `Executor::wanted_files`.
  std::optional<std::vector<std::uint32_t>> wanted_by(Ticket ticket);
  /// The attempt has all its input, or is gone. Returns those that have waited for it.
  std::set<Ticket> settle(Ticket ticket, bool has_input);
  /// The files outlast the agent, and its attempts do not.
  void crash();

 private:
  Bytes limit_;
  std::map<Ticket, CacheableFile> needed_;
  /// The one used longest ago first.
  std::list<CacheableFile> kept_;
  /// By digest, who fetches it.
  std::map<std::string, Ticket> coming_;
  std::set<Ticket> waiting_;
};

}  // namespace gridq::sim
