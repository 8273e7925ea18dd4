// A live broker's WorkerSupply: keeps pools in the journal, gives each worker its key, and leaves
// the rest to its pool's Provider.
#pragma once

#include <map>
#include <memory>

#include "broker/broker.hpp"
#include "live/grid/access.hpp"
#include "live/journal/store.hpp"
#include "live/net/mesh.hpp"
#include "live/pools/provider.hpp"

namespace gridq::live {

class LiveSupply final : public WorkerSupply {
 public:
  struct Setup {
    /// What each pool's workers are, under the pool's name.
    std::vector<AgentConfig> workers;
    /// The broker's own, with its keys and its config.
    Access access;
    /// For the workers' files.
    fs::path folder;
  };

  LiveSupply(Loop& loop, Store& store, Mesh& mesh, Setup setup);

  /// Hands the broker its pools as they were stored.
  void attach(Broker& broker);

  void store(const PoolRecord& pool) override;
  void start(const PoolSettings& pool, const WorkerRecord& worker) override;
  void follow(const PoolSettings& pool, const WorkerRecord& worker) override;
  void stop(const PoolSettings& pool, const WorkerRecord& worker) override;

 private:
  LiveWorker live_worker(const PoolSettings& pool, const WorkerRecord& worker) const;
  KeyPair admit(const LiveWorker& worker);
  Provider& provider_of(const PoolSettings& pool);
  Provider::Events provider_events();
  void write_access(const LiveWorker& worker, const KeyPair& keys) const;

  Loop& loop_;
  Store& store_;
  Mesh& mesh_;
  Setup setup_;
  Broker* broker_ = nullptr;
  Timers timers_{loop_};
  std::map<std::string, std::unique_ptr<Provider>> providers_;
  /// Those that are being stopped.
  std::map<std::uint64_t, LiveWorker> leaving_;
};

}  // namespace gridq::live
