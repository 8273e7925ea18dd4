// Workers that the operator's own commands start and stop.
#pragma once

#include <sys/types.h>

#include <map>
#include <set>

#include "live/pools/provider.hpp"
#include "live/system/loop.hpp"

namespace gridq::live {

class CommandProvider final : public Provider {
 public:
  /// The commands run in `folder`.
  CommandProvider(Loop& loop, fs::path folder, Events events)
      : loop_(loop), folder_(std::move(folder)), events_(std::move(events)) {}

  void start(const LiveWorker& worker) override;
  void stop(const LiveWorker& worker, bool was_told) override;

 private:
  struct Child {
    File handle;
    Loop::Watch watch;
  };

  /// It outlives the broker, so it writes to a file and not to a pipe.
  pid_t run(const LiveWorker& worker, const std::string& command,
            std::function<void(const Ending&)> on_exit);
  void end_start_command(const LiveWorker& worker, Time term_at, Time kill_at);
  void run_stop_command(const LiveWorker& worker);

  Loop& loop_;
  fs::path folder_;
  Events events_;
  Timers timers_{loop_};
  std::map<pid_t, Child> children_;
  /// The workers whose start command has ended badly.
  std::set<std::uint64_t> failed_;
};

}  // namespace gridq::live
