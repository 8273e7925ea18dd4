// One kind of pool on a real machine.
#pragma once

#include <functional>
#include <string>

#include "agents/config/settings.hpp"
#include "live/system/file.hpp"

namespace gridq::live {

struct LiveWorker {
  PoolSettings pool;
  std::uint32_t number = 0;
  std::uint64_t token = 0;
  /// Its files are named this, and an ending.
  fs::path stem;

  std::string name() const { return pool.worker_name(number); }
  fs::path file(std::string_view ending) const { return fs::path{stem} += ending; }
  /// The last line of its log, after a colon, if there is any.
  std::string last_words() const;
};

class Provider {
 public:
  /// As in `Pools`. Neither comes before a call returns.
  struct Events {
    std::function<void(std::uint64_t token, const std::string& problem)> on_gone;
    std::function<void(std::uint64_t token, const std::string& problem)> on_stopped;
  };

  virtual ~Provider() = default;
  /// Its access file is there. May throw a std::runtime_error.
  virtual void start(const LiveWorker& worker) = 0;
  virtual void follow(const LiveWorker& /*worker*/) {}
  /// Its key is no longer admitted. If it `was_told` so, it is ending by itself.
  virtual void stop(const LiveWorker& worker, bool was_told) = 0;
};

}  // namespace gridq::live
